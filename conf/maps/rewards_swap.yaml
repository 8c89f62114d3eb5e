# After 500 episodes the arm that paid starts to punish, and the other to pay.
map: |
  #######
  #A...B#
  ###.###
  ###.###
  ###S###
  #######
legend:
  A: {goal: true, reward: 1}
  B: {goal: true, reward: -1}
changes:
  - episode: 500
    legend:
      A: {reward: -1}
      B: {reward: 1}
