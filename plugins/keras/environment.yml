channels: [conda-forge]
dependencies:
  - python=3.12
  - numpy=2.4
  - pyarrow-core=24.0
  - keras=3.15.1
  - jax=0.10.2
  - jaxlib 0.10.2.* cpu*
