code: q
