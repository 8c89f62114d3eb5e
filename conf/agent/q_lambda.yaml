code: q_lambda
