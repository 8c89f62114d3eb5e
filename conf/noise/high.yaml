# Lee's highest level.
sigma: 0.5
