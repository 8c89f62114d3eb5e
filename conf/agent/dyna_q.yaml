code: dyna_q
