"""Sizes past which a sweep is refused before any work. docs/reference.md repeats them."""

FILE_CHARACTERS = 8_000_000  # in a map, config or plugin, with YAML's aliases written out
FILE_LINES = 500_000
YAML_ITEMS = 200_000  # keys, values, lists and mappings in a file, aliases written out
YAML_DEPTH = 20
DEFAULTS = 100  # configs that one defaults list brings in, counting each as often as it is named
VALUE_DEPTH = 8  # of brackets, in an override or an interpolation
INTERPOLATED_CHARACTERS = 4_096
CHANGES = 1_000  # of a map
REGIONS = 32  # of a map
STATES = 40_000
GRAPH_STATES = 5_000
GRAPH_OUTCOMES = 1_000_000  # over all of a graph's phases
ACTIONS = 31  # a set of greedy actions is a 32-bit mask
OUTCOMES = 20_000_000  # in one transition table
POMDP_ENTRIES = 50_000_000  # in T and O: actions × states × (states + observations)
POMDP_STEPS = 2_000_000  # combinations of state, action, next state and observation that can occur
HEAT_WORK = 10_000_000_000  # products of probabilities, to fold random moves into a world's tables
BYTES_PER_RUN = 2**30
CELLS = 20_000
RUNS_PER_CELL = 10_000_000
EPISODES = 10_000_000
CURVE_ROWS = 10_000_000_000  # runs × episodes, over a sweep
STEPS = 10**12
REPLAYED_STEPS = 100_000_000  # rows of a replay's trajectory
SAFETY_CUT = 100_000  # steps in an episode, under an episode budget with no cut of its own
