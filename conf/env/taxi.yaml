gym: Taxi-v4
step_reward: -1  # for a map in its place
goal_reward: 20
max_steps: 200
