name: PLUGIN_NAME
contract: 1
description: A nearest-centroid learner and a ranker, in R
algorithms:
  - id: PLUGIN_NAME/centroid
    role: learner
    outcomes: [class, regression]
    description: Gives a sample the class whose mean is nearest, or the mean outcome of the samples near it.
    parameters: # each is a JSON Schema with a default; worker.R gets them as a list
      temperature: {type: number, exclusiveMinimum: 0, default: 1.0}
    grid: # the values that --tune tries
      temperature: [1.0, 0.1, 10.0]
  - id: PLUGIN_NAME/mean_difference
    role: ranker
    outcomes: [class]
    description: The widest gap between two class means, in standard deviations.
