code: sarsa
