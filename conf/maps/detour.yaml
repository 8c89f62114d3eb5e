# The straight path is blocked halfway through training, which leaves a short and a long way round.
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
  - episode: 1500
    map: |
      ##########
      ####G#####
      ####.....#
      ##...###.#
      ##.#####.#
      ##.......#
      ####S#####
      ##########
