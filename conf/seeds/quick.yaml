count: 10
