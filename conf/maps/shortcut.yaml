# After 500 episodes a passage opens in the spur.
map: |
  #######
  #.....#
  #.....#
  #..#..#
  #..#..#
  #S.#.G#
  #######
changes:
  - episode: 500
    map: |
      #######
      #.....#
      #.....#
      #..#..#
      #..#..#
      #S...G#
      #######
