# The conventions of the program that made Lee's tables.
noise: {fold: false}
agent: {reset_traces: false, terminal_target: observation}
by_env:
  grid1d:
    noise: {fold: true}
