channels: [conda-forge]
dependencies:
  - r-base=4.4.3 # praznik has no build for a later R
  - r-glmnet=4.1_10
  - r-praznik=11.0.0
  - r-survival=3.8_9
