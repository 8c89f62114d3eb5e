gym: Taxi-v4
max_steps: 200
