"""The numba settings that every kernel shares."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

# Enough for LLVM to vectorise. "nnan" and "ninf" stay off, so that a diverged model yields NaN.
_VECTOR_MATH = {"contract", "reassoc", "nsz"}


def _compile(function: Function, **options: Any) -> Function:
    options.update(nogil=True, error_model="numpy")
    try:
        return cast(Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # No cache folder is writable: compile in each process instead.
        return cast(Function, numba.njit(**options)(function))


def kernel(function: Function) -> Function:
    """Compile on first use, cache on disk and release the GIL. Arithmetic stays exact."""
    return _compile(function)


def vector_kernel(function: Function) -> Function:
    """A kernel whose floating-point sums may be reordered."""
    return _compile(function, fastmath=_VECTOR_MATH)


def lean_kernel(function: Function) -> Function:
    """A vector kernel that may not allocate, and so counts no references.

    Counting is atomic, and costs more than a short function that takes a tuple of arrays.
    """
    return _compile(function, fastmath=_VECTOR_MATH, _nrt=False)


def inlined_kernel(function: Function) -> Function:
    """A lean kernel that becomes part of its callers. A call would copy every array's header."""
    return _compile(function, fastmath=_VECTOR_MATH, _nrt=False, forceinline=True)


def parallel_kernel(function: Function) -> Function:
    """A kernel with a `prange` loop. Keep it to that loop: these are slow to compile."""
    only_prange = dict.fromkeys(
        ["comprehension", "reduction", "inplace_binop", "setitem", "numpy", "stencil", "fusion"],
        False,
    )
    return _compile(function, parallel=only_prange | {"prange": True})
