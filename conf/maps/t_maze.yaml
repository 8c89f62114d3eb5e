# One arm is baited; the other ends the trial with nothing.
map: |
  #########
  #X.....G#
  ####.####
  ####.####
  ####.####
  ####S####
  #########
legend:
  X: {terminal: true, reward: 0}
