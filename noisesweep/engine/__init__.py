"""One training loop and one evaluation loop, compiled for each agent, perception and size."""

VERSION = 1  # raise it whenever any run's result changes; the golden test insists
