"""Small float32 functions for use inside kernels."""

import numpy as np

from graphscribe.utils.kernels.jit import vector_kernel

f32 = np.float32


@vector_kernel
def sigmoid(x: np.float32) -> np.float32:
    """The logistic function to within 2e-7. Unlike libm's exp, this vectorises."""
    y = x * f32(-1.4426950408889634)  # exp(-x) = 2**y
    y = f32(60) if y > f32(60) else y
    y = f32(-60) if y < f32(-60) else y
    whole = np.floor(y + f32(0.5))
    rest = (y - whole) * f32(0.6931471805599453)
    series = f32(1 / 24) + rest * (f32(1 / 120) + rest * f32(1 / 720))
    series = f32(1) + rest * (f32(1) + rest * (f32(1 / 2) + rest * (f32(1 / 6) + rest * series)))
    power = np.int32((whole + f32(127)) * f32(1 << 23)).view(f32)  # 2**whole, from its bits
    return f32(1) / (f32(1) + series * power)


@vector_kernel
def sigmoid_in_place(values: np.ndarray) -> None:
    flat = values.reshape(-1)
    for i in range(len(flat)):
        flat[i] = sigmoid(flat[i])


@vector_kernel
def add_column_sums(totals: np.ndarray, values: np.ndarray) -> None:
    """Add every row of `values` to the one row of `totals`."""
    for i in range(len(values)):
        for j in range(values.shape[1]):
            totals[0, j] += values[i, j]
