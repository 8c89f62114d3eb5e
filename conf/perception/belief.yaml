code: belief
