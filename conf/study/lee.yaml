description: Lee (2025), eight agents at three levels of observation noise in two grids.
report: lee
settings:
  protocol: published
  env: [grid1d, grid2d]
  noise.sigma: [0.05, 0.25, 0.5]
  agent: [q, sf, q_lambda, pf]
  agent.lambda: [0.7, 0.8, 0.9]
