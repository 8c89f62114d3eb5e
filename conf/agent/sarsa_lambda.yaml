code: sarsa_lambda
