code: constant
