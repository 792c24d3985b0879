"""How the inner loops are compiled, and two steps that Numba's own functions would make slow."""

from typing import Any

from numba import boolean, njit
from numba.extending import intrinsic

_OPTIONS: dict[str, Any] = {"cache": True, "error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}
#: For a function that makes no array and returns none. It need not count references, which is slow.
loop: Any = njit(**_OPTIONS)
#: The same, where a product and a sum may be rounded as one and sums may be taken in any fixed order.
arithmetic: Any = njit(**_OPTIONS, fastmath={"contract", "reassoc", "nsz"})
#: For a step that is written into its compiled callers.
inlined: Any = njit(**_OPTIONS, forceinline=True)


def _count_trailing_zeros(typing_context: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], context.get_constant(boolean, False))

    return word(word), generate


#: The place of a word's lowest set bit.
lowest_bit: Any = intrinsic(_count_trailing_zeros)


@njit(**_OPTIONS, forceinline=True, fastmath={"contract"})
def sigmoid(x: float) -> float:
    """1 / (1 + exp(-x)) to nine digits, for x held within 30 of 0.

    It is plain arithmetic, so that a loop over it runs several values at a time, as one over `exp` cannot.
    """
    x = min(max(x, -30.0), 30.0) * (-1 / 64)
    power = 1 / 720 + x * (1 / 5040 + x * (1 / 40320 + x * (1 / 362880 + x * (1 / 3628800))))
    power = 1 + x * (1 + x * (1 / 2 + x * (1 / 6 + x * (1 / 24 + x * (1 / 120 + x * power)))))
    for _ in range(6):
        power *= power
    return 1 / (1 + power)
