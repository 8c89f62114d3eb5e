description: Larchenko and Palyulin, on Q-learning's bias towards heated ground.
report: larchenko
settings:
  agent: q
blocks:
  # Table 1 and Figure 2
  - env: heated1d
    noise.T: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10]
  # Table 2
  - env: heated1d
    noise.T: [1, 2]
    noise.drift: [0.1, 0.15, 0.2]
  - env: heated1d
    noise.T: 3
    noise.drift: [0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4]
  # Figure 1
  - env: heated2d
    noise.T: [0, 1, 2, 3]
    agent.alpha: [0.07, 0.1, 0.2, 0.5, 0.9]
  # The shorter learning time in the text
  - env: heated2d
    noise.T: 3
    train.steps: 30000
  # The claim that Q-learning does best
  - env: heated2d
    noise.T: 3
    agent: [q, double_q, sarsa, expected_sarsa]
