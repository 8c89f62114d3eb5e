# The straight path is blocked after 500 episodes, which leaves a short and a long way round.
map: |
  ##########
  ####G#####
  ####.....#
  ##...###.#
  ##.#.###.#
  ##.......#
  ####S#####
  ##########
changes:
  - episode: 500
    map: |
      ##########
      ####G#####
      ####.....#
      ##...###.#
      ##.#####.#
      ##.......#
      ####S#####
      ##########
