code: double_q
