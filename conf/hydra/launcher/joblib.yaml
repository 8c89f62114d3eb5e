_target_: joblib
n_jobs: -1  # the same as `workers`
