"""Between world and agent: the sensor's noise, then a perception that makes features of it.

A noise model has `corrupt(me, o)`, which changes an observation in place. A perception has
`perceive(me, o, a, out)`, where `a` led to `o` and is `FIRST` at an episode's start.
"""

FIRST = -1
