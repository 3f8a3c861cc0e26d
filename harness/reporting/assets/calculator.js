"use strict";
// The arithmetic of formula.md. Names are the user's text, so they are only ever set as textContent.
const formula = JSON.parse(document.body.dataset.formula);
const inputs = [...formula.genes, ...formula.covariates];
const output = document.querySelector("output");
const MISSING = /^(|na|n\/a|nan|null|none)$/i;
const NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;
// As `harness predict` does, give no result if gaps hold most of the model's weight.
const MOST_MISSING = 0.5;
let pastedNotices = [];

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const percent = (p) => (p < 0.001 ? "under 0.1%" : p > 0.999 ? "over 99.9%" : `${(100 * p).toFixed(1)}%`);
const folded = (text) => text.trim().toLowerCase();

function add(parent, tag, text = "", className = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { textContent: text, className }));
}

function median(numbers) {
  const sorted = [...numbers].sort((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

// Reading

function read(input) {
  const text = input.field.value.trim();
  if (MISSING.test(text) && !(input.levels && Object.hasOwn(input.levels, text))) return { value: null };
  if (input.levels) {
    const level = Object.keys(input.levels).find((name) => name === text || folded(name) === folded(text));
    return level === undefined ? { error: `${input.name} must be one of ${Object.keys(input.levels).join(", ")}.` } : { value: level };
  }
  const value = Number(text);
  if (!NUMBER.test(text) || !Number.isFinite(value)) {
    return { error: `${input.name}: "${text}" is not a number. Write decimals with a point, and no separator for thousands.` };
  }
  const isGene = formula.genes.includes(input);
  if (isGene && formula.log2_first && value < 0) return { error: `${input.name} cannot be negative.` };
  if (input.zero_is_missing && value === 0) return { value: null, isUndetected: true };
  const isOutside = value < input.low || value > input.high;
  return {
    value: isGene && formula.log2_first ? Math.log2(value + 1) : value,
    notice: isOutside ? `${input.name} is outside the range of training, ${input.low} to ${input.high}.` : "",
  };
}

function cells(line, separator) {
  const cell = new RegExp(`(?:^|${separator})(?:"((?:[^"]|"")*)"|([^${separator}]*))`, "g");
  const start = line.startsWith(separator) ? '""' : "";
  return [...(start + line).matchAll(cell)].map((match) => (match[1]?.replaceAll('""', '"') ?? match[2]).trim());
}

// The distinct values under the best spelling of an input's name: with its assay, as it is, or in any case.
function valuesFor(input, pairs) {
  const spellings = [
    (name) => name === `${input.assay}:${input.name}`,
    (name) => name === input.name,
    (name) => folded(name) === folded(input.name) && !inputs.some((other) => other.name === name),
  ];
  const matches = spellings.map((isSpelled) => pairs.filter(([name]) => isSpelled(name))).find((found) => found.length);
  return [...new Set(matches?.map(([, value]) => value ?? ""))];
}

function paste(text) {
  const lines = text.split(/\r?\n/).filter((line) => line.trim());
  const separator = ["\t", ";", ","].find((mark) => lines[0]?.includes(mark)) ?? " ";
  const rows = lines.map((line) => cells(separator === " " ? line.trim().replace(/ +/g, " ") : line, separator));
  const [header = [], values = []] = rows;
  const named = (name) => inputs.some((input) => valuesFor(input, [[name]]).length);
  // Names may run along the first row, or down the first column.
  const isAcross = header.filter(named).length >= rows.filter((row) => named(row[0])).length;
  const shift = isAcross && values.length === header.length + 1 ? 1 : 0; // R gives row names no heading
  const pairs = isAcross ? header.map((name, column) => [name, values[column + shift]]) : rows;
  pastedNotices = [];
  for (const input of inputs) {
    const found = valuesFor(input, pairs);
    input.field.value = found.join(" or "); // Two values are no number, so there is no result until one is chosen.
    const hint = formula.has_several_assays && input.assay ? ` The model takes the one of ${input.assay}.` : "";
    if (found.length > 1) pastedNotices.push(`${input.name} was pasted more than once.${hint}`);
  }
  if (lines.length && !pairs.some(([name]) => named(name))) pastedNotices.push("None of the model's names is in what was pasted.");
  if (isAcross ? rows.length > 2 : header.length > 2) pastedNotices.push("Several patients were pasted. This is the first.");
}

// Arithmetic

function sizeFactor(assay, values) {
  const genes = formula.genes.filter((gene) => gene.assay === assay && gene.reference && values.get(gene) !== null);
  if (genes.some((gene) => gene.weight)) {
    const ratios = genes.map((gene) => (gene.weight * Math.max(values.get(gene), 0)) / gene.reference);
    return sum(ratios) / sum(genes.map((gene) => gene.weight)) || 1;
  }
  const logs = genes.filter((gene) => values.get(gene) > 0).map((gene) => Math.log(values.get(gene) / gene.reference));
  return logs.length ? Math.exp(median(logs)) : 1;
}

// What an input adds to each score, for this patient and for a typical one.
function terms(input, values) {
  let value = values.get(input);
  if (input.levels) return [input.levels[value ?? input.fill], input.levels[input.fill]];
  if (value !== null && input.offset) {
    value = Math.sign(value) * Math.log2(1 + Math.abs(value) / (sizeFactor(input.assay, values) * input.offset));
  }
  return [value ?? input.fill, input.typical ?? input.fill].map((v) => input.coefficients.map((slope) => slope * v));
}

function probabilities(scores) {
  const logits = scores.length > 1 ? scores : [0, scores[0]];
  const odds = logits.map((logit) => Math.exp(logit - Math.max(...logits)));
  return odds.map((value) => value / sum(odds));
}

// Showing

// Shows the result, and gives the number of the score that the contributions are about.
function showResult(scores) {
  const exact = (value) => add(output, "small", `To seven places: ${value.toFixed(7)}`);
  if (formula.kind === "regression") {
    add(output, "strong", `Predicted value: ${Number(scores[0].toPrecision(4))}`);
    exact(scores[0]);
    return 0;
  }
  if (formula.kind === "survival") {
    const group = ["low", "middle", "high"][formula.risk_cutpoints.filter((cut) => cut < scores[0]).length];
    if (formula.risk_cutpoints.length) add(output, "strong", `Risk group: ${group}`);
    for (const [time, logHazard] of Object.entries(formula.log_hazards).sort((a, b) => a[0] - b[0])) {
      const risk = -Math.expm1(-Math.exp(scores[0] + logHazard));
      add(output, "span", `Risk of the event by ${formula.times[time]}: ${percent(risk)}`);
      exact(risk);
    }
    add(output, "small", `Risk score: ${scores[0].toFixed(7)}`);
    return 0;
  }
  const chances = probabilities(scores);
  const likeliest = chances.indexOf(Math.max(...chances));
  const called = formula.threshold === null ? likeliest : Number(chances[1] >= formula.threshold);
  add(output, "strong", `Call: ${formula.classes[called]}`);
  for (const number of scores.length > 1 ? chances.keys() : [1]) {
    add(output, "span", `Probability of ${formula.classes[number]}: ${percent(chances[number])}`);
    exact(chances[number]);
  }
  if (formula.threshold !== null) add(output, "small", `${formula.classes[1]} is called from ${percent(formula.threshold)} on.`);
  return scores.length > 1 ? called : 0;
}

function showContributions(contributions, toward) {
  const largest = Math.max(...contributions.map(Math.abs), 1e-9);
  inputs.forEach((input, number) => {
    const amount = contributions[number] ?? 0;
    input.bar.className = `bar ${amount > 0 ? "up" : "down"}`;
    input.bar.style.width = `${(50 * Math.abs(amount)) / largest}%`;
    input.amount.textContent = contributions.length ? (amount > 0 ? "+" : "") + amount.toFixed(2) : "";
  });
  document.getElementById("direction").textContent = toward && `Beside a typical patient, a bar to the right raises ${toward}.`;
}

function update() {
  const readings = inputs.map(read);
  inputs.forEach((input, number) => input.field.setAttribute("aria-invalid", Boolean(readings[number].error || readings[number].notice)));
  const errors = readings.map((reading) => reading.error).filter(Boolean);
  const blank = inputs.filter((_, number) => readings[number].value === null && !readings[number].isUndetected);
  const lacking = blank.map((input) => input.name).join(", ");
  const notices = [...pastedNotices, ...errors, ...readings.map((reading) => reading.notice).filter(Boolean)];
  output.replaceChildren();
  showContributions([], "");
  if (blank.length === inputs.length) {
    add(output, "span", "The result appears here once there are values.");
  } else if (errors.length) {
    add(output, "strong", "No result");
  } else if (sum(blank.map((input) => input.share)) > MOST_MISSING) {
    add(output, "strong", "No result");
    notices.push(`Too much of what the model relies on is missing: ${lacking}.`);
  } else {
    const values = new Map(inputs.map((input, number) => [input, readings[number].value]));
    const all = inputs.map((input) => terms(input, values));
    const shown = showResult(formula.intercepts.map((intercept, score) => intercept + sum(all.map(([term]) => term[score]))));
    const label = formula.classes[formula.intercepts.length > 1 ? shown : 1];
    const toward = { class: `the log odds of ${label}`, survival: "the log hazard", regression: "the prediction" }[formula.kind];
    showContributions(all.map(([term, typical]) => term[shown] - typical[shown]), toward);
    if (lacking) notices.push(`Missing, and filled in as in training: ${lacking}.`);
  }
  for (const notice of notices) add(output, "span", notice, "notice");
}

inputs.forEach((input, number) => {
  const row = add(document.getElementById("inputs"), "div", "", "row");
  const label = Object.assign(add(row, "label", input.name), { htmlFor: `input${number}` });
  const source = formula.has_several_assays && input.assay ? `in ${input.assay}, ` : "";
  add(label, "small", input.levels ? Object.keys(input.levels).join(", ") : `${source}${input.low} to ${input.high}`);
  input.field = Object.assign(add(row, "input"), { id: `input${number}`, autocomplete: "off" });
  if (input.levels) {
    const options = Object.assign(add(label, "datalist"), { id: `levels${number}` });
    for (const level of Object.keys(input.levels)) add(options, "option").value = level;
    input.field.setAttribute("list", options.id);
  }
  input.field.addEventListener("input", update);
  input.bar = add(add(row, "div", "", "track"), "div");
  input.amount = add(row, "span", "", "amount");
});
document.querySelector("textarea").addEventListener("input", (event) => {
  paste(event.target.value);
  update();
});
update();
