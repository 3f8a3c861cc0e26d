channels: [conda-forge]
dependencies:
  - python=3.12
  - numpy=2.4
  - pyarrow-core=24.0
  - rpy2=3.6.6
  - r-base=4.4.3
  - r-kknn=1.4.1
  - r-rsnns=0.4_17
