description: Which agent withstands noisy senses once each is tuned, on three mazes and two neural codes.
report:
  layout: resilience
  labels:
    one_hot: one-hot
    place_cells: place cells
    belief: belief filter
    u_maze: U maze
    spiral_maze: Spiral maze
    dyna_maze: Dyna maze
settings:
  env: u_maze
  env.map: [u_maze, spiral_maze, dyna_maze]
  encoding: one_hot
  perception: raw
  noise.sigma: 0
  noise.spikes: 0
  train.episodes: 1000
  agent.epsilon_decay: 0.995  # ε reaches its floor only as training ends, which gives slow learners time
  seeds.start: 5000
  seeds.count: 50
blocks:
  - &tuned
    agent: [q, q_lambda, sf, pf, actor_critic, model_based]
    noise.sigma: [0.1, 0.25, 0.5]
    tune.alpha: [0.01, 0.03, 0.1]
    tune.alpha_r: [0.001, 0.01, 0.1]
    tune.alpha_actor: [0.01, 0.1, 1]
    tune.lambda: [0.3, 0.6, 0.9]
    tune.normalize: [false, true]
    tuning.per_candidate: 12
  - {<<: *tuned, noise.sigma: [0.25, 0.5, 1], perception: belief}
  - {<<: *tuned, noise.sigma: 0, noise.spikes: [3, 1]}
  # model_based and the planner take each feature to be a state, so they have no place cells.
  - &place_cells
    <<: *tuned
    agent: [q, q_lambda, sf, pf, actor_critic]
    encoding: place_cells
    noise.sigma: [0.25, 0.5]
  - {<<: *place_cells, noise.sigma: 0, noise.spikes: [10, 3, 1]}
  # The planner has one set of defaults for all mazes, and is not tuned.
  - {agent: belief_planner, noise.sigma: [0.1, 0.25, 0.5, 1]}
  - {agent: belief_planner, noise.spikes: [3, 1]}
