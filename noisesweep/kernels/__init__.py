"""What compiled code is made of: memory layouts, vector algebra, random numbers and choices.

Every operation fixes its own order of arithmetic, fuses no multiply with an add and calls no
maths library, so its bits are the same on every CPU.
"""
