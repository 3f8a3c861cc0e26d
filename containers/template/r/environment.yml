# The worker's own environment. R packages are named r-NAME on conda-forge, in lower case: r-glmnet=4.1_10.
channels: [conda-forge]
dependencies:
  - r-base=4.5.3
  # The harness talks to R through these.
  - python=3.12
  - numpy=2.4
  - pyarrow-core=24.0
  - rpy2=3.6.8
