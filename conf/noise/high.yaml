# Lee's highest noise level.
sigma: 0.5
