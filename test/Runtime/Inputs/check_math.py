import math
import sys

import numpy as np

prefix = sys.argv[1]
x = np.load(f"{prefix}0.npy").astype(np.float64)
functions = {"exp": np.exp, "log": np.log, "tanh": np.tanh, "erf": np.vectorize(math.erf)}
for name, function in functions.items():
    with np.errstate(all="ignore"):
        want = function(x).astype(np.float32)
    np.testing.assert_allclose(np.load(f"{prefix}.{name}.npy"), want, rtol=1e-6, err_msg=name)
