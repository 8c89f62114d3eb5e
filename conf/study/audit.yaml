description: Which of the papers' conclusions survive a change of convention.
report: audit
settings:
  env: [grid1d, grid2d]
  noise.sigma: [0.05, 0.25, 0.5]
  agent: [q, sf, q_lambda, pf]
  agent.lambda: [0.7, 0.8, 0.9]
blocks:
  - protocol: [published, text]
  # Each convention switched alone. Where it does not apply, the condition is the published one.
  - {protocol: published, noise.fold: false}
  - {protocol: published, agent.reset_traces: true}
  - {protocol: published, agent.terminal_target: successor}
  # Larchenko and Palyulin's learned policies, to set beside the optimum at their discount.
  - {env: heated1d, agent: q, noise.sigma: 0, noise.T: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10]}
  - {env: heated1d, agent: q, noise.sigma: 0, noise.T: [1, 2], noise.drift: [0.1, 0.15, 0.2]}
  - env: heated1d
    agent: q
    noise.sigma: 0
    noise.T: 3
    noise.drift: [0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4]
