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
  seeds.start: 6000
  seeds.count: 50
  tune.alpha: [0.01, 0.03, 0.1]
  tune.alpha_r: [0.001, 0.01, 0.1]
  tune.alpha_actor: [0.03, 0.3, 3]
  tune.lambda: [0.3, 0.6, 0.9]
  tune.normalize: [false, true]
  tuning.per_candidate: 24
blocks:
  # model_based and the planner take each feature to be a state, so they have no place cells.
  - &one_hot {agent: [q, q_lambda, sf, pf, model_based], noise.sigma: [0.1, 0.25, 0.5]}
  - {<<: *one_hot, perception: belief, noise.sigma: [0.25, 0.5, 1]}
  - {<<: *one_hot, noise.sigma: 0, noise.spikes: [3, 1]}
  - &place_cells {agent: [q, q_lambda, sf, pf], encoding: place_cells, noise.sigma: [0.25, 0.5]}
  - {<<: *place_cells, noise.sigma: 0, noise.spikes: [10, 3, 1]}
  # The same for the actor-critic, whose rule is the gradient of a softmax policy.
  - &actor {agent: actor_critic, policy: softmax, policy.beta: 1, noise.sigma: [0.1, 0.25, 0.5]}
  - {<<: *actor, perception: belief, noise.sigma: [0.25, 0.5, 1]}
  - {<<: *actor, noise.sigma: 0, noise.spikes: [3, 1]}
  - {<<: *actor, encoding: place_cells, noise.sigma: [0.25, 0.5]}
  - {<<: *actor, encoding: place_cells, noise.sigma: 0, noise.spikes: [10, 3, 1]}
  # The planner has none of the tuned keys: one set of defaults serves all mazes.
  - {agent: belief_planner, noise.sigma: [0.1, 0.25, 0.5, 1]}
  - {agent: belief_planner, noise.spikes: [3, 1]}
