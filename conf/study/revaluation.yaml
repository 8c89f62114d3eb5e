description: How soon agents recover when the goal moves, rewards swap, or a passage closes or opens.
report: revaluation
settings:
  env.map: [goal_moves, rewards_swap, detour, shortcut]
  env.max_steps: 500
  agent: [q, q_lambda, dyna_q, sf, pf]
  noise.sigma: [0, 0.05, 0.1]
  # Exploration that has decayed away could notice no change.
  agent.epsilon: 0.1
  agent.epsilon_decay: 1
  train.episodes: 1000
  seeds.count: 50
