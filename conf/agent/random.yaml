code: random
