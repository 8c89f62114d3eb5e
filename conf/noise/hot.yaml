# The poster's main level.
T: 3
