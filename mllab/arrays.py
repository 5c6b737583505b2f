"""Names for the array types used throughout."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

# These two name the intent. numpy's stubs misjudge the dtype of bincount, where and stacking too often to check it.
Floats = NDArray[Any]
Ints = NDArray[Any]
Bools = NDArray[np.bool_]
Rng = np.random.Generator
