name: PLUGIN_NAME
contract: 1
description: Two learners and a ranker, in Python
algorithms:
  - id: PLUGIN_NAME/centroid
    role: learner
    outcomes: [class]
    description: Gives a sample to the class whose mean is nearest.
    parameters: # each is a JSON Schema with a default; worker.py gets them as fit.parameters
      temperature: {type: number, exclusiveMinimum: 0, default: 1.0}
    grid: # the values that --tune tries
      temperature: [1.0, 0.1, 10.0]
  - id: PLUGIN_NAME/nearby_mean
    role: learner
    outcomes: [regression]
    description: The mean outcome of the nearest training samples.
    parameters:
      neighbours: {type: integer, minimum: 1, default: 5}
  - id: PLUGIN_NAME/mean_difference
    role: ranker
    outcomes: [class]
    description: The widest gap between two class means, in standard deviations.
