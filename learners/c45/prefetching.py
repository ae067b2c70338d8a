"""A hint to the processor that numba lacks. It halves the time of a pass over a node's cases."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir  # type: ignore[import-untyped]
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload

from learners.c45.arrays import Codes


def prefetch(codes: Codes, row: int, column: int) -> None:
    """Start to load a code that a kernel needs soon. In plain Python this does nothing.

    A node's rows are scattered, and waiting for each in turn would take most of the time.
    """


@overload(prefetch, strict=False)
def _in_kernels(codes: Any, row: Any, column: Any) -> Callable[..., None]:
    return lambda codes, row, column: _instruction(codes, row, column)  # type: ignore[call-arg]  # noqa: PLW0108


@intrinsic
def _instruction(_: object, codes: Any, row: Any, column: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        array = context.make_array(codes)(context, builder, arguments[0])
        item = cgutils.get_item_pointer(context, builder, codes, array, arguments[1:])
        address, flag = builder.bitcast(item, cgutils.voidptr_t), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [address.type, flag, flag, flag])
        function = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        builder.call(function, [address, flag(0), flag(3), flag(1)])  # read, keep near, data

    return types.void(codes, types.intp, types.intp), emit
