description: Which agent withstands observation noise once each is tuned, and what perception adds.
report: resilience
settings:
  env: [grid1d, grid2d, u_maze]
  agent: [q, q_lambda, sf, pf]
  perception: [raw, constant, softmax, belief, true_model]
  noise.sigma: [0.1, 0.25, 0.5, 0.75, 1]
  train.episodes: 1000
  seeds.count: 30
  tune.alpha: [0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3]
  tune.alpha_r: [0.01, 0.1]
  tune.lambda: [0.4, 0.7]
  tuning.runs: 280
