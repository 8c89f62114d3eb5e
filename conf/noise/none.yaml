sigma: 0
T: 0
