# Lee's middle noise level.
sigma: 0.25
