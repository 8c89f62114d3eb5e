code: raw
