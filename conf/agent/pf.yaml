code: pf
