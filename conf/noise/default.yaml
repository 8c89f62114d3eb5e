# The env's own: none, except T = 3 in the heated worlds.
{}
