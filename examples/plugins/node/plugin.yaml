name: node
contract: 1
description: A plugin in JavaScript that speaks the contract itself, in an image of its own
algorithms:
  - id: node/dlda
    role: learner
    outcomes: [class]
    category: Linear discriminant
    description: Diagonal linear discriminant analysis, with the class frequencies as priors.
    citation: &citation >-
      Dudoit, Fridlyand and Speed (2002). Comparison of discrimination methods for the classification of tumors using
      gene expression data. Journal of the American Statistical Association
  - id: node/between_within
    role: ranker
    outcomes: [class]
    category: Univariate
    description: The ratio of the sums of squares between and within the classes.
    citation: *citation
