# After 500 episodes the goal moves to another corner.
map: |
  #######
  #G....#
  #.....#
  #.....#
  #.....#
  #..S..#
  #######
changes:
  - episode: 500
    map: |
      #######
      #....G#
      #.....#
      #.....#
      #.....#
      #..S..#
      #######
