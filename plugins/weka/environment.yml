channels: [conda-forge]
dependencies:
  - python=3.12
  - numpy=2.4
  - pyarrow-core=24.0
  - jpype1=1.7.1
  - openjdk=21.0.10
  - maven=3.9.16
