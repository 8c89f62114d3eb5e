gym: FrozenLake-v1
gym_options: {is_slippery: true}
max_steps: 100
presets:
  agent: {gamma: 0.99, epsilon_decay: 0.998}
