# The filter benchmark of Bommert, Welchowski, Schmid and Rahnenführer (2022); see docs/studies.md.
#
#   harness run examples/bommert2022.yaml --dry-run
#   harness run examples/bommert2022.yaml --folds 3 --inner-folds 3 --num-features 10,100    # a first look
#   harness run examples/bommert2022.yaml -o results/bommert2022                             # hours; it resumes
version: 1
# The paper's data came normalised, and its learners got them as they were.
normalize: none
scale: none
name: bommert2022
seed: 1
metric: ibs
resampling: {folds: 10, inner_folds: 10}

# One entry for each data set; paths are relative to this file. Keep each gene's own variance: standardised genes
# leave native/variance nothing to rank by.
tasks:
  all_relapse:
    data: data/all/expression.tsv.gz
    clinical: data/all/clinical.tsv
    time: rfs_days
    event: relapse

analyses:
  filters:
    algorithms: [native/ridge_cox] # every run adds Kaplan-Meier, as `baseline`
    rankers:
      - none
      - native/variance
      - native/correlation
      - native/cox.score
      - native/carss
      - native/mim
      - native/mrmr
      - native/jmi
      - native/jmim
      - native/disr
      - native/njmim
      - native/cmim
      - mlr/permutation
      - mlr/impurity
      - mlr/boosting
    # The proportions (j / 100)^2, for j from 1 to 100.
    num_features: [
      0.01%, 0.04%, 0.09%, 0.16%, 0.25%, 0.36%, 0.49%, 0.64%, 0.81%, 1%,
      1.21%, 1.44%, 1.69%, 1.96%, 2.25%, 2.56%, 2.89%, 3.24%, 3.61%, 4%,
      4.41%, 4.84%, 5.29%, 5.76%, 6.25%, 6.76%, 7.29%, 7.84%, 8.41%, 9%,
      9.61%, 10.24%, 10.89%, 11.56%, 12.25%, 12.96%, 13.69%, 14.44%, 15.21%, 16%,
      16.81%, 17.64%, 18.49%, 19.36%, 20.25%, 21.16%, 22.09%, 23.04%, 24.01%, 25%,
      26.01%, 27.04%, 28.09%, 29.16%, 30.25%, 31.36%, 32.49%, 33.64%, 34.81%, 36%,
      37.21%, 38.44%, 39.69%, 40.96%, 42.25%, 43.56%, 44.89%, 46.24%, 47.61%, 49%,
      50.41%, 51.84%, 53.29%, 54.76%, 56.25%, 57.76%, 59.29%, 60.84%, 62.41%, 64%,
      65.61%, 67.24%, 68.89%, 70.56%, 72.25%, 73.96%, 75.69%, 77.44%, 79.21%, 81%,
      82.81%, 84.64%, 86.49%, 88.36%, 90.25%, 92.16%, 94.09%, 96.04%, 98.01%, 100%
    ]
