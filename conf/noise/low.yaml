# Lee's lowest level.
sigma: 0.05
