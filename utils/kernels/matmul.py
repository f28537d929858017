"""A float32 matrix product that other kernels can call on tiles that stay in the CPU's cache.

BLAS cannot do this job: its thread pool fights the kernels' own, and GRAN's narrow matrices
change shape at every step. `benchmarks/speed.py matmul` compares the two.
"""

from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils, config
from numba.extending import intrinsic

from graphscribe.utils.kernels.jit import vector_kernel


def _floats_per_register() -> int:
    features = config.CPU_FEATURES
    if features is None:
        try:
            features = binding.get_host_cpu_features().flatten()
        except RuntimeError:
            features = ""
    return 16 if "+avx512f" in features else 8 if "+avx" in features else 4


LANES = _floats_per_register()
ROWS = 6  # 6 rows of 2 registers, and 3 for the operands, fit the 16 registers of AVX2.


def _register_block(registers: int) -> Any:
    """Code for one block of `out = start + a @ b`, summed in registers.

    The block has ROWS rows and `registers * LANES` columns. numba has no vector type, so this is
    LLVM IR. Rows past the end repeat the last one, which stores the same values again.
    """

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        out, a, b, start = (
            context.make_array(kind)(context, builder, value)
            for kind, value in zip(signature.args[:4], args[:4], strict=True)
        )
        top, left = args[4:]
        vector = ir.VectorType(ir.FloatType(), LANES)

        def address(array: Any, row: Any, column: Any, kind: Any) -> Any:
            down, across = cgutils.unpack_tuple(builder, array.strides)
            offset = builder.add(builder.mul(row, down), builder.mul(column, across))
            return cgutils.pointer_add(builder, array.data, offset, kind.as_pointer())

        def load(array: Any, row: Any, column: Any, kind: Any = vector) -> Any:
            return builder.load(address(array, row, column, kind), align=4)

        def clamp(row: Any, array: Any) -> Any:
            last = builder.sub(builder.extract_value(array.shape, 0), row.type(1))
            return builder.select(builder.icmp_signed("<", row, last), row, last)

        def splat(value: Any) -> Any:
            first = builder.insert_element(vector(ir.Undefined), value, ir.IntType(32)(0))
            return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))

        rows = [clamp(builder.add(top, top.type(i)), out) for i in range(ROWS)]
        columns = [builder.add(left, left.type(j * LANES)) for j in range(registers)]
        sums = [
            [cgutils.alloca_once_value(builder, load(start, clamp(i, start), j)) for j in columns]
            for i in rows
        ]
        with cgutils.for_range(builder, builder.extract_value(b.shape, 0)) as loop:
            rights = [load(b, loop.index, j) for j in columns]
            for i, totals in zip(rows, sums, strict=True):
                factor = splat(load(a, i, loop.index, ir.FloatType()))
                for right, total in zip(rights, totals, strict=True):
                    product = builder.fmul(factor, right, flags=["contract"])
                    added = builder.fadd(builder.load(total), product, flags=["contract"])
                    builder.store(added, total)
        for i, totals in zip(rows, sums, strict=True):
            for j, total in zip(columns, totals, strict=True):
                builder.store(builder.load(total), address(out, i, j, vector), align=4)

    @intrinsic
    def block(typing: Any, out: Any, a: Any, b: Any, start: Any, top: Any, left: Any) -> Any:
        return types.void(out, a, b, start, types.intp, types.intp), generate

    return block


_block_of_4, _block_of_2, _block_of_1 = map(_register_block, (4, 2, 1))


@vector_kernel
def matmul(out: np.ndarray, a: np.ndarray, b: np.ndarray, start: np.ndarray) -> None:
    """Set `out = start + a @ b`, where `start` is one row (a bias) or `out` itself.

    `a` may have any strides. The others need contiguous rows.
    """
    rows, columns = out.shape
    left = 0
    while LANES == 16 and left + 4 * LANES <= columns:  # AVX-512 has twice the registers.
        for top in range(0, rows, ROWS):
            _block_of_4(out, a, b, start, top, left)
        left += 4 * LANES
    while left + 2 * LANES <= columns:
        for top in range(0, rows, ROWS):
            _block_of_2(out, a, b, start, top, left)
        left += 2 * LANES
    if left + LANES <= columns:
        for top in range(0, rows, ROWS):
            _block_of_1(out, a, b, start, top, left)
        left += LANES
    for i in range(rows):
        for j in range(left, columns):
            total = start[min(i, len(start) - 1), j]
            for k in range(len(b)):
                total += a[i, k] * b[k, j]
            out[i, j] = total
