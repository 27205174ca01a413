"""save.py PREFIX EXPRESSION...: saves each NumPy expression as PREFIX0.npy, PREFIX1.npy..."""

import sys

import numpy as np

for number, expression in enumerate(sys.argv[2:]):
    np.save(f"{sys.argv[1]}{number}.npy", eval(expression, vars(np)))
