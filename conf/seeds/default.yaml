# The env's own count, from seed 0.
{}
