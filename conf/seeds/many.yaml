count: 1000
