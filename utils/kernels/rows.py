"""Sums of a table's rows, held in registers. Widths must be multiples of `NARROW`.

numba would store each partial sum, which is several times slower, so this is LLVM IR. LLVM cuts
the long vectors into whatever registers the CPU has.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from graphscribe.utils.kernels.jit import lean_kernel

Array = np.ndarray

WIDE, NARROW = 64, 16


class _Block:
    """Code for some columns of a vector and of a table, with a list that selects or weighs rows."""

    def __init__(self, context: Any, builder: Any, signature: Any, args: Any, width: int) -> None:
        self.vector, self.table, self.list = (
            context.make_array(kind)(context, builder, value)
            for kind, value in zip(signature.args[:3], args[:3], strict=True)
        )
        self.builder, self.left, self.kind = builder, args[3], ir.VectorType(ir.FloatType(), width)
        self.own = self._columns(self.vector.data)

    def _columns(self, start: Any) -> Any:
        return self.builder.bitcast(self.builder.gep(start, [self.left]), self.kind.as_pointer())

    def row(self, index: Any) -> Any:
        stride = self.builder.extract_value(self.table.strides, 0)
        offset = self.builder.mul(self.builder.sext(index, stride.type), stride)
        return self._columns(cgutils.pointer_add(self.builder, self.table.data, offset))

    def each(self) -> Any:
        return cgutils.for_range(self.builder, self.list.nitems)

    def item(self, index: Any) -> Any:
        return self.builder.load(self.builder.gep(self.list.data, [index]))

    def load(self, address: Any) -> Any:
        return self.builder.load(address, align=4)

    def add_to(self, address: Any, values: Any) -> None:
        total = self.builder.fadd(self.load(address), values, flags=["contract"])
        self.builder.store(total, address, align=4)

    def splat(self, value: Any) -> Any:
        first = self.builder.insert_element(self.kind(ir.Undefined), value, ir.IntType(32)(0))
        zeros = ir.VectorType(ir.IntType(32), self.kind.count)(None)
        return self.builder.shuffle_vector(first, first, zeros)


def _gather(block: _Block) -> None:
    total = cgutils.alloca_once_value(block.builder, block.load(block.own))
    with block.each() as loop:
        block.add_to(total, block.load(block.row(block.item(loop.index))))
    block.builder.store(block.load(total), block.own, align=4)


def _weigh(block: _Block) -> None:
    total = cgutils.alloca_once_value(block.builder, block.load(block.own))
    with block.each() as loop:
        factors = block.splat(block.item(loop.index)), block.load(block.row(loop.index))
        block.add_to(total, block.builder.fmul(*factors, flags=["contract"]))
    block.builder.store(block.load(total), block.own, align=4)


def _spread(block: _Block) -> None:
    values = block.load(block.own)
    with block.each() as loop:
        block.add_to(block.row(block.item(loop.index)), values)


def _over_columns(emit: Callable[[_Block], None]) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        width = context.make_array(signature.args[0])(context, builder, args[0]).nitems
        split = builder.and_(width, width.type(-WIDE))
        for start, stop, step in (width.type(0), split, WIDE), (split, width, NARROW):
            with cgutils.for_range_slice(builder, start, stop, width.type(step)) as (left, _):
                emit(_Block(context, builder, signature, (*args, left), step))

    @intrinsic
    def operation(typing: Any, vector: Any, table: Any, items: Any) -> Any:
        if {vector.layout, table.layout, items.layout} != {"C"}:
            return None
        return types.void(vector, table, items), generate

    return operation


_gathered, _weighed, _spread_out = map(_over_columns, (_gather, _weigh, _spread))


@lean_kernel
def add_rows(out: Array, table: Array, rows: Array) -> None:
    """`out += table[rows].sum(0)`"""
    _gathered(out, table, rows)


@lean_kernel
def add_product(out: Array, table: Array, factors: Array) -> None:
    """`out += factors @ table`"""
    _weighed(out, table, factors)


@lean_kernel
def add_to_rows(values: Array, table: Array, rows: Array) -> None:
    """`np.add.at(table, rows, values)`"""
    _spread_out(values, table, rows)
