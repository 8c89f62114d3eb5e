_target_: slurm
shards: 8  # tasks in the job array
cpus_per_task: 1  # each task's workers
timeout_min: 60
name: noisesweep
mem_gb: null
partition: null
account: null
qos: null
constraint: null
array_parallelism: 256
setup: null  # a list of shell lines to run first
additional_parameters: null  # any other options of sbatch
