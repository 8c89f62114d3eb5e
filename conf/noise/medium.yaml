# Lee's middle level.
sigma: 0.25
