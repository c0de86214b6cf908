"""One layer of a network, as a Numba intrinsic that keeps its sums in vector registers.

Numba compiles loops this short to scalar code, which is several times slower. LLVM maps the vectors here onto
whatever registers the processor has.
"""

import math
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

_FAST = ("fast",)
_WORD = ir.IntType(64)
_LANES = 16


def _floats(count: int) -> Any:
    return ir.VectorType(ir.FloatType(), count)


def _vectors(builder: Any, pointer: Any, width: int) -> list[Any]:
    """Pointers to the vectors that make up a row. LLVM is slow unless their size is a power of two."""
    lanes = math.gcd(width, _LANES)
    first = builder.bitcast(pointer, _floats(lanes).as_pointer())
    return [builder.gep(first, [_WORD(at)]) for at in range(width // lanes)]


def _nonzero(builder: Any, inputs: Any, rows: range) -> Any:
    """A bit for each of these inputs."""
    mask = _WORD(0)
    for start in rows[::8]:
        count = min(8, rows.stop - start)
        values = builder.load(
            builder.bitcast(builder.gep(inputs, [_WORD(start)]), _floats(count).as_pointer()), align=4
        )
        bits = builder.bitcast(builder.fcmp_ordered("!=", values, values.type(None)), ir.IntType(count))
        mask = builder.or_(mask, builder.shl(builder.zext(bits, _WORD), _WORD(start - rows.start)))
    return mask


def _add_rows(builder: Any, totals: list[Any], inputs: Any, weights: Any, rows: range, width: int) -> None:
    """Add each of these rows of the weights times its input, passing over the inputs that are zero."""
    left = cgutils.alloca_once_value(builder, _nonzero(builder, inputs, rows))
    test, body, done = (builder.append_basic_block() for _ in range(3))
    builder.branch(test)
    builder.position_at_end(test)
    mask = builder.load(left)
    builder.cbranch(builder.icmp_unsigned("!=", mask, _WORD(0)), body, done)
    builder.position_at_end(body)
    row = builder.add(builder.cttz(mask, cgutils.true_bit), _WORD(rows.start))
    lanes = width // len(totals)
    value = builder.insert_element(_floats(lanes)(None), builder.load(builder.gep(inputs, [row])), _WORD(0))
    spread = builder.shuffle_vector(value, value, ir.VectorType(ir.IntType(32), lanes)(None))
    parts = _vectors(builder, builder.gep(weights, [builder.mul(row, _WORD(width))]), width)
    for total, part in zip(totals, parts, strict=True):
        term = builder.fmul(spread, builder.load(part, align=4), flags=_FAST)
        builder.store(builder.fadd(builder.load(total), term, flags=_FAST), total)
    builder.store(builder.and_(mask, builder.sub(mask, _WORD(1))), left)
    builder.branch(test)
    builder.position_at_end(done)


def _layer(rectified: bool) -> Any:
    def declare(typing: Any, out: Any, start: Any, also: Any, inputs: Any, weights: Any) -> Any:
        height, width = weights.shape

        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
            *sums, values, matrix = (
                context.make_array(kind)(context, builder, argument).data
                for kind, argument in zip(signature.args, arguments, strict=True)
            )
            targets, firsts, seconds = (_vectors(builder, pointer, width) for pointer in sums)
            totals = [
                cgutils.alloca_once_value(
                    builder, builder.fadd(builder.load(first, align=4), builder.load(second, align=4))
                )
                for first, second in zip(firsts, seconds, strict=True)
            ]
            for row in range(0, height, _WORD.width):
                _add_rows(builder, totals, values, matrix, range(row, min(row + _WORD.width, height)), width)
            for total, target in zip(totals, targets, strict=True):
                result = builder.load(total)
                if rectified:
                    zero = result.type(None)
                    result = builder.select(builder.fcmp_ordered(">", result, zero), result, zero)
                builder.store(result, target, align=4)

        return types.void(out, start, also, inputs, weights), generate

    return intrinsic(declare)


linear = _layer(rectified=False)
"""`linear(out, start, also, inputs, weights)` sets `out = start + also + inputs @ weights`.

All are contiguous float32 arrays, and `weights` is a record's field, so that its shape is a constant.
"""
rectified = _layer(rectified=True)
"""The same, with negative results set to zero."""
