code: expected_sarsa
