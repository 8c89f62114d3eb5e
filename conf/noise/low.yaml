# Lee's lowest noise level.
sigma: 0.05
