"""Bitboard formulas that follow the board's four axes at once, as one SIMD vector. Numba has no vector type."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from llvmlite import ir
from numba.core import types
from numba.extending import intrinsic

_WORD, _INDEX = ir.IntType(64), ir.IntType(32)
_VECTOR = ir.VectorType(_WORD, 4)
ByAxis = tuple[int, ...]  # a constant for each axis


@dataclass
class Lanes:
    """Four bitboards. An operation on them emits its instruction, and `>>` brings in zeros."""

    builder: Any
    vector: Any

    def _emit(self, instruction: Any, operand: Lanes | ByAxis) -> Lanes:
        other = operand.vector if isinstance(operand, Lanes) else _VECTOR(list(operand))
        return Lanes(self.builder, instruction(self.vector, other))

    def __and__(self, operand: Lanes | ByAxis) -> Lanes:
        return self._emit(self.builder.and_, operand)

    def __or__(self, operand: Lanes | ByAxis) -> Lanes:
        return self._emit(self.builder.or_, operand)

    def __lshift__(self, steps: ByAxis) -> Lanes:
        return self._emit(self.builder.shl, steps)

    def __rshift__(self, steps: ByAxis) -> Lanes:
        return self._emit(self.builder.lshr, steps)

    def __invert__(self) -> Lanes:
        return self._emit(self.builder.xor, (-1,) * 4)

    def only_if(self, condition: Lanes) -> Lanes:
        """Empty in each lane where the condition is."""
        holds = self.builder.icmp_unsigned("!=", condition.vector, _VECTOR(None))
        return Lanes(self.builder, self.builder.select(holds, self.vector, _VECTOR(None)))


def on_any_axis(formula: Callable[[Lanes, Lanes, Lanes], Lanes]) -> Callable[[int, int, int], int]:
    """For kernels only: the formula on three bitboards, giving the squares that it finds on any axis."""

    def generate(context: Any, builder: Any, signature: Any, words: Any) -> Any:
        def spread(word: Any) -> Lanes:
            first = builder.insert_element(_VECTOR(None), word, _INDEX(0))
            return Lanes(builder, builder.shuffle_vector(first, first, ir.VectorType(_INDEX, 4)(None)))

        union = builder.module.declare_intrinsic("llvm.vector.reduce.or.v4i64", fnty=ir.FunctionType(_WORD, [_VECTOR]))
        return builder.call(union, [formula(*map(spread, words)).vector])

    signature = types.int64(types.int64, types.int64, types.int64)
    return intrinsic(lambda context, first, second, third: (signature, generate))
