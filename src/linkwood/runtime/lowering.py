"""Machine code for `lanes`: a Numba type whose model is an LLVM vector, and its operations.

LLVM splits or widens each vector for the processor at hand. Every operation is a *rule*: given the
argument types, it returns the result type and a function that emits the instructions, or None.
"""

import functools
import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.imputils import lower_builtin
from numba.core.typing.templates import AbstractTemplate, infer_global, signature
from numba.extending import models, register_model

from linkwood.runtime import lanes

_INT = ir.IntType(32)


class Vector(types.Type):
    """`width` values of one scalar type."""

    def __init__(self, dtype: Any, width: int) -> None:
        self.dtype, self.width = types.unliteral(dtype), width
        super().__init__(f"Vector({self.dtype}, {width})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        element = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(element, vector.width))


class _Emitter:
    """The state of one call's code generation, and the steps that the rules share."""

    def __init__(self, context: Any, builder: Any, kinds: Any, values: Any) -> None:
        self.context, self.builder, self.kinds, self.values = context, builder, kinds, values

    def argument(self, position: int, kind: Any) -> Any:
        """An argument as `kind`: scalars are cast, and spread if `kind` is a vector."""
        value, given = self.values[position], self.kinds[position]
        if isinstance(given, Vector):
            return value
        value = self.context.cast(self.builder, value, given, _element(kind))
        if not isinstance(kind, Vector):
            return value
        empty = ir.Constant(self.context.get_value_type(kind), ir.Undefined)
        return self.shuffle(self.builder.insert_element(empty, value, _INT(0)), [0] * kind.width)

    def shuffle(self, vector: Any, order: Any) -> Any:
        mask = ir.Constant(ir.VectorType(_INT, len(order)), list(order))
        return self.builder.shuffle_vector(vector, vector, mask)

    def address(self, width: int = 0) -> Any:
        """Where the array in argument 0 holds the element that argument 1 indexes."""
        context, builder, kind = self.context, self.builder, self.kinds[0]
        array = context.make_array(kind)(context, builder, self.values[0])
        given, index = [self.kinds[1]], [self.values[1]]
        if isinstance(given[0], types.BaseTuple):
            given, index = list(given[0]), cgutils.unpack_tuple(builder, index[0])
        index = [
            context.cast(builder, *each, types.intp) for each in zip(index, given, strict=True)
        ]
        if width and context.enable_boundscheck:
            last = [*index[:-1], builder.add(index[-1], index[-1].type(width - 1))]
            for each in (index, last):
                cgutils.get_item_pointer(context, builder, kind, array, each, boundscheck=True)
        return cgutils.get_item_pointer(context, builder, kind, array, index)

    def intrinsic(self, name: str, kind: Any, *values: Any) -> Any:
        element = _element(kind)
        suffix = f"{'f' if isinstance(element, types.Float) else 'i'}{element.bitwidth}"
        suffix = f"v{kind.width}{suffix}" if isinstance(kind, Vector) else suffix
        return self.call(f"llvm.{name}.{suffix}", values[0].type, *values)

    def call(self, name: str, result: Any, *values: Any) -> Any:
        shape = ir.FunctionType(result, [value.type for value in values])
        function = cgutils.get_or_insert_function(self.builder.module, shape, name)
        return self.builder.call(function, values)

    def compare(self, symbol: str, kind: Any, a: Any, b: Any) -> Any:
        element, builder = _element(kind), self.builder
        if isinstance(element, types.Float):
            return (builder.fcmp_unordered if symbol == "!=" else builder.fcmp_ordered)(
                symbol, a, b
            )
        signed = getattr(element, "signed", False)
        return (builder.icmp_signed if signed else builder.icmp_unsigned)(symbol, a, b)

    def pick(self, symbol: str, kind: Any, a: Any, b: Any) -> Any:
        return self.builder.select(self.compare(symbol, kind, a, b), a, b)

    def arithmetic(self, name: str, kind: Any, a: Any, b: Any) -> Any:
        prefix = "f" if isinstance(_element(kind), types.Float) else ""
        return getattr(self.builder, prefix + name)(a, b)


def _element(kind: Any) -> Any:
    return kind.dtype if isinstance(kind, Vector) else types.unliteral(kind)


def _like(kind: Any, element: Any) -> Any:
    return Vector(element, kind.width) if isinstance(kind, Vector) else element


def _common(*kinds: Any) -> Any:
    """The type in which values meet: a vector's if there is one, else the widest scalar's."""
    ranked = sorted(
        map(types.unliteral, kinds),
        key=lambda k: (
            isinstance(k, Vector),
            isinstance(k, types.Float),
            getattr(k, "bitwidth", 0),
        ),
    )
    return ranked[-1]


def _rule(function: Any, *lowered_for: tuple[Any, ...]) -> Callable[[Any], Any]:
    """Register a rule for `function`; an operator names the argument patterns that it takes."""

    def register(rule: Any) -> Any:
        class Template(AbstractTemplate):
            key = function
            prefer_literal = True

            def generic(self, kinds: Any, keywords: Any) -> Any:
                if lowered_for and not any(isinstance(kind, Vector) for kind in kinds):
                    return None
                found = rule(*kinds)
                return found and signature(found[0], *kinds)

        def lower(context: Any, builder: Any, call: Any, values: Any) -> Any:
            value = rule(*call.args)[1](_Emitter(context, builder, call.args, values))
            return context.get_dummy_value() if call.return_type == types.none else value

        infer_global(function)(Template)
        for pattern in lowered_for or [(types.VarArg(types.Any),)]:
            lower_builtin(function, *pattern)(lower)
        return rule

    return register


@_rule(lanes.load)
def _load(array: Any, index: Any, width: Any) -> Any:
    if array.layout != "C" or not isinstance(width, types.IntegerLiteral):
        return None
    kind = Vector(array.dtype, width.literal_value)

    def emit(e: _Emitter) -> Any:
        pointer = e.context.get_value_type(kind).as_pointer()
        return e.builder.load(e.builder.bitcast(e.address(kind.width), pointer), align=1)

    return kind, emit


@_rule(lanes.store)
def _store(array: Any, index: Any, kind: Any) -> Any:
    if array.layout != "C" or not array.mutable or array.dtype != kind.dtype:
        return None

    def emit(e: _Emitter) -> Any:
        pointer = e.builder.bitcast(e.address(kind.width), e.values[2].type.as_pointer())
        e.builder.store(e.values[2], pointer, align=1)

    return types.none, emit


@_rule(lanes.prefetch)
def _prefetch(array: Any, index: Any) -> Any:
    def emit(e: _Emitter) -> Any:
        pointer = e.builder.bitcast(e.address(), cgutils.voidptr_t)
        e.call("llvm.prefetch.p0", ir.VoidType(), pointer, _INT(0), _INT(3), _INT(1))

    return types.none, emit


@_rule(lanes.splat)
def _splat(value: Any, width: Any) -> Any:
    if not isinstance(width, types.IntegerLiteral):
        return None
    kind = Vector(value, width.literal_value)
    return kind, lambda e: e.argument(0, kind)


@_rule(lanes.select)
def _select(mask: Any, chosen: Any, other: Any) -> Any:
    kind = _like(mask, _element(_common(chosen, other)))
    return kind, lambda e: e.builder.select(e.values[0], e.argument(1, kind), e.argument(2, kind))


@_rule(lanes.fma)
def _fma(*kinds: Any) -> Any:
    kind = _common(*kinds)
    return kind, lambda e: e.intrinsic("fmuladd", kind, *(e.argument(i, kind) for i in range(3)))


@_rule(lanes.root)
def _root(kind: Any) -> Any:
    return kind, lambda e: e.intrinsic("sqrt", kind, e.values[0])


@_rule(lanes.power)
def _power(kind: Any, exponent: Any) -> Any:
    return kind, lambda e: e.intrinsic("pow", kind, e.values[0], e.argument(1, kind))


@_rule(lanes.popcount)
def _popcount(kind: Any) -> Any:
    return kind, lambda e: e.intrinsic("ctpop", kind, e.values[0])


@_rule(lanes.first_bit)
def _first_bit(word: Any) -> Any:
    kind = types.int64
    return kind, lambda e: e.intrinsic("cttz", kind, e.argument(0, kind), cgutils.true_bit)


@_rule(lanes.convert)
def _convert(given: Any, dtype: Any) -> Any:
    source, target = _element(given), dtype.instance_type
    kind = _like(given, target)
    if source == target or not isinstance(given, Vector):
        return kind, lambda e: e.argument(0, kind)
    signed, wider = (
        getattr(source, "signed", False),
        target.bitwidth > getattr(source, "bitwidth", 1),
    )
    name = {
        (True, True): "fpext" if wider else "fptrunc",
        (True, False): "fptosi",
        (False, True): "sitofp" if signed else "uitofp",
        (False, False): ("sext" if signed else "zext") if wider else "trunc",
    }[isinstance(source, types.Float), isinstance(target, types.Float)]
    return kind, lambda e: getattr(e.builder, name)(e.values[0], e.context.get_value_type(kind))


@_rule(lanes.reinterpret)
def _reinterpret(given: Any, dtype: Any) -> Any:
    kind = _like(given, dtype.instance_type)
    return kind, lambda e: e.builder.bitcast(e.values[0], e.context.get_value_type(kind))


@_rule(lanes.shift_in)
def _shift_in(kind: Any, first: Any) -> Any:
    order = ir.Constant(ir.VectorType(_INT, kind.width), [kind.width, *range(kind.width - 1)])
    return kind, lambda e: e.builder.shuffle_vector(e.values[0], e.argument(1, kind), order)


@_rule(lanes.bits)
def _bits(mask: Any) -> Any:
    def emit(e: _Emitter) -> Any:
        packed = e.builder.bitcast(e.values[0], ir.IntType(mask.width))
        return e.builder.zext(packed, ir.IntType(64))

    return types.int64, emit


@_rule(operator.getitem, (Vector, types.Integer))
def _lane(kind: Any, lane: Any) -> Any:
    return kind.dtype, lambda e: e.builder.extract_element(*e.values)


@_rule(abs, (Vector,))
def _abs(kind: Any) -> Any:
    return kind, lambda e: e.intrinsic("fabs", kind, e.values[0])


@_rule(operator.invert, (Vector,))
def _invert(kind: Any) -> Any:
    return kind, lambda e: e.builder.not_(e.values[0])


def _pairwise(step: Any, name: str, result: Any, *kinds: Any) -> Any:
    kind = _common(*kinds)
    return (
        _like(kind, result) if result else kind,
        lambda e: step(e, name, kind, e.argument(0, kind), e.argument(1, kind)),
    )


def _reduction(step: Any, name: str, kind: Any) -> Any:
    def emit(e: _Emitter) -> Any:
        value, width = e.values[0], kind.width
        while width > 1:
            width //= 2
            halves = e.shuffle(value, range(width)), e.shuffle(value, range(width, 2 * width))
            value = step(e, name, kind, *halves)
        return e.builder.extract_element(value, _INT(0))

    return kind.dtype, emit


_MIXED: list[tuple[Any, Any]] = [(Vector, other) for other in (Vector, types.Number, types.Boolean)]
_MIXED += [(types.Number, Vector), (types.Boolean, Vector)]
_ARITHMETIC = {"add": "add", "sub": "sub", "mul": "mul", "truediv": "div", "and_": "and_"}
_ARITHMETIC |= {"or_": "or_", "xor": "xor", "lshift": "shl", "rshift": "ashr"}
_COMPARISONS = {"lt": "<", "le": "<=", "eq": "==", "ne": "!=", "gt": ">", "ge": ">="}

for _name, _instruction in _ARITHMETIC.items():
    for _spelling in (_name, "i" + _name.rstrip("_")):
        _rule(getattr(operator, _spelling), *_MIXED)(
            functools.partial(_pairwise, _Emitter.arithmetic, _instruction, None)
        )
for _name, _symbol in _COMPARISONS.items():
    _rule(getattr(operator, _name), *_MIXED)(
        functools.partial(_pairwise, _Emitter.compare, _symbol, types.boolean)
    )
_rule(lanes.minimum)(functools.partial(_pairwise, _Emitter.pick, "<", None))
_rule(lanes.maximum)(functools.partial(_pairwise, _Emitter.pick, ">", None))
_rule(lanes.lowest)(functools.partial(_reduction, _Emitter.pick, "<"))
_rule(lanes.highest)(functools.partial(_reduction, _Emitter.pick, ">"))
_rule(lanes.lane_sum)(functools.partial(_reduction, _Emitter.arithmetic, "add"))
