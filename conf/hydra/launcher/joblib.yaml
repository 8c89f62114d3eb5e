_target_: noisesweep.sweep.local
n_jobs: -1  # the same as `workers`
