channels: [conda-forge]
dependencies:
  - python=3.12
  - numpy=2.4
  - pyarrow-core=24.0
  - scikit-learn=1.9.1
