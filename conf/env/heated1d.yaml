map: ../maps/heated1d.txt
step_reward: -1
goal_reward: 0
presets:  # Larchenko and Palyulin's, whose "episodes" of learning time are steps
  agent: {gamma: 0.9, epsilon: 0.1, epsilon_decay: 1}
  noise: {T: 3}
  seeds: {count: 10000}
  train: {steps: 50000}
