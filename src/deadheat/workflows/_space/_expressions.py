"""Conditions and bounds in the syntax of R or of Python. They are parsed, and never executed.

A value is an array with one entry a configuration: floats, or objects for text. An inactive
parameter is NaN or None, and truth is 1, 0 or NaN, which combine as R's logic has them.
"""

import ast
import functools
import operator
import re
from collections.abc import Callable, Collection, Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ..._base.aliases import Array

Columns: TypeAlias = Mapping[str, Array]
_Value: TypeAlias = Callable[[Columns], Array]

_LONGEST = 10_000
_TOKEN = re.compile(
    r"""\s*("[^"]*"|'[^']*'|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?L?|[\w.]+|%[^%\s]*%|[<>=!]=|&&|\|\||\*\*|\S)"""
)
_AS_PYTHON = {"&": "and", "&&": "and", "|": "or", "||": "or", "!": "not", "%in%": "in"}
_AS_PYTHON |= {"%%": "%", "%/%": "//", "^": "**", ":": "@", "TRUE": "True", "FALSE": "False"}
_AS_PYTHON |= {word: word for word in ("and", "or", "not", "in", "True", "False")}
_ARITHMETIC: dict[type, Any] = {ast.Add: np.add, ast.Sub: np.subtract, ast.Mult: np.multiply}
_ARITHMETIC |= {
    ast.Div: np.divide,
    ast.Mod: np.mod,
    ast.FloorDiv: np.floor_divide,
    ast.Pow: np.power,
}
_ORDERS: dict[type, Any] = {ast.Lt: operator.lt, ast.LtE: operator.le}
_ORDERS |= {ast.Gt: operator.gt, ast.GtE: operator.ge}
_OF_ONE: dict[str, Any] = {"abs": np.abs, "sqrt": np.sqrt, "exp": np.exp, "log": np.log}
_OF_ONE |= {"log2": np.log2, "log10": np.log10, "floor": np.floor, "ceiling": np.ceil}
_OF_ONE |= {"round": np.round, "trunc": np.trunc, "as.integer": np.trunc, "as.numeric": np.positive}
_OF_MANY: dict[str, Any] = {"min": np.minimum, "max": np.maximum}


class Rule(NamedTuple):
    """A function of the parameters that it `names`, with the `text` that shows it."""

    text: str
    names: frozenset[str]
    value: _Value


def _absent(values: Array) -> Array:
    result: Array = np.equal(values, np.array(None)) if values.dtype == object else np.isnan(values)
    return result


def _number(values: Array) -> Array:
    return values.astype(np.float64, copy=False)


def _as_text(values: Array) -> Array:
    if values.dtype == object:
        return values
    return np.array([None if v != v else f"{v:.15g}" for v in values.tolist()], object)


def _equal(left: Array, right: Array) -> Array:
    """Compare as R does, which turns a number into text beside text."""
    if object in (left.dtype, right.dtype):
        left, right = _as_text(left), _as_text(right)
    return np.where(_absent(left) | _absent(right), np.nan, left == right)


def _all(parts: list[Array]) -> Array:
    table = np.array(np.broadcast_arrays(*parts))
    return np.where((table == 0).any(axis=0), 0.0, np.abs(np.sign(table)).prod(axis=0))


class _Parser:
    def __init__(
        self, text: str, where: str, texts: Collection[str], known: Collection[str]
    ) -> None:
        self.text, self.where, self.texts, self.known = text, where, texts, known
        self.words: list[str] = []
        self.names: set[str] = set()

    def refuse(self, cause: str) -> ValueError:
        return ValueError(f"{self.where}: {self.text[:200]} {cause}.")

    def unsupported(self, what: str) -> ValueError:
        return self.refuse(
            f"uses {what}, which is not supported. Use comparisons, %in%, &, |, !, arithmetic and "
            f"the functions {', '.join([*_OF_ONE, *_OF_MANY])} and is.na"
        )

    def _as_python(self, token: str) -> str:
        if token in _AS_PYTHON:
            return _AS_PYTHON[token]
        if token[0] in "\"'" and len(token) > 1:
            return repr(token[1:-1])
        if re.fullmatch(r"[\d.]+([eE][-+]?\d+)?L?", token) and token.count(".") < 2:
            return repr(float(token.removesuffix("L")))
        if re.fullmatch(r"[\w.]+", token):
            self.words.append(token)
            return f"_{len(self.words) - 1}"
        if not re.fullmatch(r"[-+*/%(),<>\[\]]|[<>=!]=|\*\*", token):
            raise self.unsupported(token)
        return token

    def parse(self) -> _Value:
        if len(self.text) > _LONGEST:
            raise self.refuse(f"is longer than {_LONGEST:,} characters. Split it")
        try:
            code = " ".join(map(self._as_python, _TOKEN.findall(self.text)))
            return self.value(ast.parse(code, mode="eval").body)
        except (SyntaxError, RecursionError, MemoryError):
            raise self.refuse('is no expression. Write one such as mode == "fast"') from None

    def _word(self, node: ast.expr) -> str:
        return self.words[int(node.id[1:])] if isinstance(node, ast.Name) else ""

    def _numeric(self, node: ast.expr) -> _Value:
        text = isinstance(node, ast.Constant) and isinstance(node.value, str)
        if text or self._word(node) in self.texts:
            raise self.refuse("computes with text. Use %in%, or as.numeric() if it holds numbers")
        return self.value(node)

    def _members(self, node: ast.expr) -> list[_Value]:
        if isinstance(node, ast.Call) and self._word(node.func) == "c":
            return [member for each in node.args for member in self._members(each)]
        if isinstance(node, ast.Tuple | ast.List):
            return [self.value(each) for each in node.elts]
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.MatMult):
            ends = [getattr(end, "value", None) for end in (node.left, node.right)]
            low, high = sorted(end if isinstance(end, float) else np.inf for end in ends)
            if not high - low < _LONGEST:
                raise self.unsupported("a range that is not between two nearby numbers")
            return [self.value(ast.Constant(float(k))) for k in np.arange(low, high + 1)]
        return [self.value(node)]

    def _comparison(self, left: ast.expr, op: ast.cmpop, right: ast.expr) -> _Value:
        if isinstance(op, ast.In | ast.NotIn):
            own, members, wanted = self.value(left), self._members(right), isinstance(op, ast.In)
            return lambda c: (
                1.0 * ((sum(_equal(own(c), m(c)) == 1 for m in members) > np.zeros(1)) == wanted)
            )
        if isinstance(op, ast.Eq | ast.NotEq):
            a, b, negated = self.value(left), self.value(right), isinstance(op, ast.NotEq)
            return lambda c: np.abs(_equal(a(c), b(c)) - negated)
        a, b, order = self._numeric(left), self._numeric(right), _ORDERS[type(op)]
        return lambda c: np.where(_absent(a(c)) | _absent(b(c)), np.nan, order(a(c), b(c)))

    def _call(self, node: ast.Call) -> _Value:
        name = self._word(node.func)
        if name in _OF_MANY and node.args:
            parts = [self._numeric(each) for each in node.args]
            return lambda c: functools.reduce(_OF_MANY[name], [part(c) for part in parts])
        if len(node.args) != 1 or name not in (*_OF_ONE, "is.na"):
            raise self.unsupported(f"{name}() in this way" if name in _OF_ONE else f"{name}()")
        own = (self.value if "." in name else self._numeric)(node.args[0])
        if name == "is.na":
            return lambda c: 1.0 * _absent(own(c))
        return lambda c: _OF_ONE[name](_number(own(c)))

    def value(self, node: ast.expr) -> _Value:
        match node:
            case ast.Constant(value=own):
                constant = np.array([own], object if isinstance(own, str) else np.float64)
                return lambda _: constant
            case ast.Name():
                if (name := self._word(node)) not in self.known:
                    raise self.refuse(f"names {name}, which is no parameter. Put text in quotes")
                self.names.add(name)
                return lambda c: c[name]
            case ast.UnaryOp(op=ast.Not() | ast.USub() as op):
                own_value, negation = self._numeric(node.operand), isinstance(op, ast.Not)
                return lambda c: 1 - _all([own_value(c)]) if negation else -own_value(c)
            case ast.BoolOp():
                parts = [self._numeric(each) for each in node.values]
                if isinstance(node.op, ast.And):
                    return lambda c: _all([part(c) for part in parts])
                return lambda c: 1 - _all([1 - _all([part(c)]) for part in parts])
            case ast.BinOp() if type(node.op) in _ARITHMETIC:
                a, b = self._numeric(node.left), self._numeric(node.right)
                return lambda c: _ARITHMETIC[type(node.op)](a(c), b(c))
            case ast.Compare(ops=[comparison], comparators=[right]):
                return self._comparison(node.left, comparison, right)
            case ast.Compare():
                raise self.unsupported("a chain of comparisons")
            case ast.Call():
                return self._call(node)
        raise self.unsupported("indexing or a list outside %in%")


def parse(text: str, where: str, known: Collection[str], texts: Collection[str] = ()) -> Rule:
    """Parse an expression in the `known` parameters, of which `texts` are no numbers."""
    parser = _Parser(text, where, texts, known)
    value = parser.parse()

    def quietly(columns: Columns) -> Array:
        try:
            with np.errstate(all="ignore"):
                return value(columns)
        except ValueError as error:
            raise parser.refuse(f"cannot be computed: {error}") from None

    return Rule(text, frozenset(parser.names), quietly)
