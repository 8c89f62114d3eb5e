code: watkins_q_lambda
