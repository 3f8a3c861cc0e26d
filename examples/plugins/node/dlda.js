// The algorithms. A feature is an array with a value for each sample; `codes` numbers each sample's class from 0.

const sum = (values) => values.reduce((total, value) => total + value, 0);

function classSizes(codes, classes) {
  const sizes = Array(classes).fill(0);
  for (const code of codes) sizes[code] += 1;
  return sizes;
}

// A feature's class means and sums of squares, or null if it is constant.
function summarize(feature, codes, sizes) {
  if (feature.every((value) => value === feature[0])) return null;
  const means = sizes.map((size, code) => sum(feature.filter((_, sample) => codes[sample] === code)) / size);
  const overall = sum(feature) / feature.length;
  const between = sum(means.map((mean, code) => sizes[code] * (mean - overall) ** 2));
  const within = sum(feature.map((value, sample) => (value - means[codes[sample]]) ** 2));
  // A feature that splits the classes perfectly would otherwise divide by zero.
  return { means, between, within: Math.max(within, 1e-12 * between) };
}

export function train(features, codes, classes) {
  const sizes = classSizes(codes, classes);
  const summaries = features.map((feature) => summarize(feature, codes, sizes));
  return { sizes, summaries, freedom: Math.max(codes.length - classes, 1) };
}

// For each sample, the probability of each class.
export function predict({ sizes, summaries, freedom }, features) {
  return Array.from(features[0], (_, sample) => {
    const scores = sizes.map(Math.log);
    summaries.forEach((summary, row) => {
      summary?.means.forEach((mean, code) => {
        scores[code] -= (freedom * (features[row][sample] - mean) ** 2) / (2 * summary.within);
      });
    });
    const weights = scores.map((score) => Math.exp(score - Math.max(...scores)));
    return weights.map((weight) => weight / sum(weights));
  });
}

// The features that vary, best first.
export function rank(features, codes, classes) {
  return train(features, codes, classes)
    .summaries.flatMap((summary, place) => (summary ? [{ place, score: summary.between / summary.within }] : []))
    .sort((first, second) => second.score - first.score);
}
