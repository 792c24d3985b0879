"""SIMD vectors for compiled loops, where the compiler would not keep the sums in registers by itself."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

#: A vector is so many single-precision numbers, which stay in registers and are worked on at once.
#: It takes two registers, on the usual processors.
LANES = 32 if "+avx512f" in get_host_cpu_features() else 16
_MACHINE_VECTOR = ir.VectorType(ir.FloatType(), LANES)


class _Vector(types.Type):
    pass


_VECTOR = _Vector("vector")
register_model(_Vector)(lambda manager, kind: models.PrimitiveModel(manager, kind, _MACHINE_VECTOR))


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    kind = signature.args[0]
    table = context.make_array(kind)(context, builder, arguments[0])
    cell = cgutils.get_item_pointer(context, builder, kind, table, list(arguments[1:3]))
    return builder.bitcast(cell, _MACHINE_VECTOR.as_pointer())


def _load(typing_context: Any, table: Any, row: Any, column: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4)

    return _VECTOR(table, types.intp, types.intp), generate


def _store(typing_context: Any, table: Any, row: Any, column: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[3], _address(context, builder, signature, arguments), align=4)

    return types.void(table, types.intp, types.intp, _VECTOR), generate


def _spread(typing_context: Any, number: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(_MACHINE_VECTOR(None), arguments[0], ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))

    return _VECTOR(types.float32), generate


#: `load(table, row, column)` and `store(table, row, column, vector)` take LANES cells of a row-major table
#: of single-precision numbers, from that column on. `spread(number)` puts one number in every lane.
load: Any = intrinsic(_load)
store: Any = intrinsic(_store)
spread: Any = intrinsic(_spread)


def vectors(n_rows: int, width: int) -> np.ndarray:
    """A table of zeros, widened to whole vectors. Each starts a cache line, or it would take two to load."""
    width = -(-width // LANES) * LANES
    room = np.zeros(n_rows * width + 16, np.float32)
    start = -room.ctypes.data % 64 // 4
    return room[start : start + n_rows * width].reshape(n_rows, width)


def _define(operation: Any, instruct: Callable[[Any, Any, Any], Any]) -> None:
    @type_callable(operation)
    def kind(context: Any) -> Any:
        return lambda a, b: _VECTOR if a == b == _VECTOR else None

    @lower_builtin(operation, _Vector, _Vector)
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return instruct(builder, *arguments)


# Vectors add, subtract, multiply and compare lane by lane. A lane that differs gives 1, and any other 0.
_define(operator.add, lambda builder, a, b: builder.fadd(a, b, flags=["contract"]))
_define(operator.sub, lambda builder, a, b: builder.fsub(a, b, flags=["contract"]))
_define(operator.mul, lambda builder, a, b: builder.fmul(a, b, flags=["contract"]))
_define(operator.ne, lambda builder, a, b: builder.uitofp(builder.fcmp_ordered("!=", a, b), _MACHINE_VECTOR))
