"""One module per learning rule, each written against `noisesweep.plugin` as a user's would be.

`o` and `o2` are the observations before and after action `a`, `r` is the reward, and `done` says
that the episode terminated (the time limit does not).
"""
