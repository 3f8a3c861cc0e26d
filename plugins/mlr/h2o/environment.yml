channels: [conda-forge]
dependencies:
  - python=3.12
  - numpy=2.4
  - pyarrow-core=24.0
  - psutil=7
  - rpy2=3.6.8
  - r-base=4.5.3
  - r-h2o=3.44.0.3
  - openjdk=17 # the newest that this h2o accepts
