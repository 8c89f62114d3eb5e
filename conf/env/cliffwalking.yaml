gym: CliffWalking-v1
step_reward: -1  # for a map in its place
goal_reward: -1
presets:  # Sutton and Barto's Example 6.6
  agent: {alpha: 0.5, gamma: 1, epsilon: 0.1, epsilon_decay: 1}
  train: {episodes: 500}
