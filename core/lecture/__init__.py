"""This is gradient descent as a lecture teaches it, and it is the code that trains a classroom's table.

Read descent.py first, then objective.py, losses.py, optimizers.py and penalties.py. Edit any of them, and
both the next run and its exported script change.

A line that ends in `# not shown` holds a formula, and no words for the translators.
"""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
