"""SoftDTW is NaN if costs of inf cut a cell off, and its gradient is NaN if there is any such cost."""

import numpy as np
from tslearn.metrics import SoftDTW

print(f"two paths cost 0 and all others are barred, so soft-DTW is -log 2 = {-np.log(2):.3f}")
for barred in 1e30, np.inf:
    warping = SoftDTW(np.array([[0, 0, 0], [barred, barred, 0], [barred, 0, 0]]), gamma=1.0)
    print(f"barred with {barred}: {warping.compute():.3f}")
    warping = SoftDTW(np.array([[0, 0], [barred, 0]]), gamma=1.0)
    warping.compute()
    print("  with one such cell in 2 × 2, the gradient is", warping.grad().round(3).tolist())
