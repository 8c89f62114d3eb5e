description: Six examples from Sutton and Barto, and Russell and Norvig's 4 × 3 world.
blocks:
  - {env: windy, agent: sarsa}  # Example 6.5
  - {env: cliff, agent: [sarsa, q]}  # Example 6.6
  # Figure 6.3, interim performance
  - env: cliff
    agent: [sarsa, q, expected_sarsa]
    agent.alpha: [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1]
    train.episodes: 100
    seeds.count: 1000
  - {env: maximisation_bias, agent: [q, double_q]}  # Example 6.7
  - {env: dyna_maze, agent: dyna_q, agent.planning_steps: [0, 5, 50]}  # Example 8.1
  - {env: [blocking_maze, shortcut_maze], agent: [dyna_q, dyna_q_plus]}  # Examples 8.2 and 8.3
  - {env: four_by_three, agent: q}
report:
  title: The textbooks' examples
  band: sem
  labels:
    windy: Windy gridworld
    cliff: Cliff walking
    maximisation_bias: Maximisation bias
    dyna_maze: Dyna maze
    blocking_maze: Blocking maze
    shortcut_maze: Shortcut maze
    four_by_three: 4 × 3 world
    detours_percent: Left actions from A (%)
  figures:
    cliff_walking:
      title: Example 6.6, cliff walking
      caption: Q learns the path along the edge, and falls off it while exploring. The axis ends at −100, as in the book.
      where: {env: cliff, train.episodes: 500}
      ylim: [-100, 0]
    windy_gridworld:
      title: Example 6.5, the windy gridworld
      where: {env: windy}
      metric: episodes
    interim_performance:
      title: Figure 6.3, the cliff's first 100 episodes
      where: {env: cliff, train.episodes: 100}
      metric: mean_reward
      x: agent.alpha
      ylim: [-160, 0]
    maximisation_bias:
      title: Example 6.7, maximisation bias
      caption: Going left takes two steps, and going right one.
      where: {env: maximisation_bias}
      metric: detours_percent
      ylim: [0, 100]
    dyna_maze:
      title: Example 8.1, the Dyna maze
      caption: The first episode, a random walk, is left out as in the book.
      where: {env: dyna_maze}
      series: agent.planning_steps
      x: episode
      xlim: [2, null]
      yscale: linear
    changing_mazes:
      title: Examples 8.2 and 8.3, the blocking and shortcut mazes
      where: {env: [blocking_maze, shortcut_maze]}
      metric: cumulative_reward
      x: step
    four_by_three:
      title: Chapter 17's 4 × 3 world
      caption: The optimum is the utility of the start.
      where: {env: four_by_three}
