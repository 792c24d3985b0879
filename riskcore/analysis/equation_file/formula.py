"""How a number enters a term, as papers print it: "ln(x + 1)", "(x - 60) / 10" or "50 <= x < 65".

A formula is parsed into a `Scale`, and is never run.
"""

import ast
import re
from typing import Any

from riskcore.base.errors import RiskcoreError
from riskcore.base.formats import number_text
from riskcore.models.risk.terms import Scale

_SIGNS = {"above": ">", "at_least": "≥", "below": "<", "at_most": "≤"}
_SIDES = {ast.Gt: "above", ast.GtE: "at_least", ast.Lt: "below", ast.LtE: "at_most"}
_MIRRORED = {"above": "below", "at_least": "at_most", "below": "above", "at_most": "at_least"}
_FUNCTIONS = {"ln": "log", "log2": "log2", "log10": "log10", "sqrt": "sqrt", "exp": "exp"}
_PRINTED = {"^": "**", "−": "-", "–": "-", "×": "*", "·": "*", "≥": ">=", "≤": "<=", "²": "**2", "³": "**3"}
_LONGEST = 300


def with_points(text: str) -> str:
    """The text with a point for each raised dot between digits, as The Lancet prints 2·5."""
    return re.sub(r"(?<=\d)[·∙⋅•‧](?=\d)", ".", text)


def signed(value: float, style: str = "") -> str:
    """A number as it is added: "+ 3" or "- 0.5". By default with all its digits."""
    return f"{'-' if value < 0 else '+'} {format(abs(value), style) if style else number_text(abs(value))}"


def formula(scale: Scale, x: str = "x") -> str:
    """Without its spline. It is in brackets wherever a product would need them."""
    if scale.band:
        return f"({' and '.join(f'{x} {_SIGNS[side]} {number_text(at)}' for side, at in scale.band)})"
    if scale.low is not None:
        x = f"max({x}, {number_text(scale.low)})"
    if scale.high is not None:
        x = f"min({x}, {number_text(scale.high)})"
    if scale.shift:
        x = f"({x} {signed(scale.shift)})"
    if scale.divide != 1:
        x = f"({x} / {number_text(scale.divide)})"
    if scale.transform != "none":
        inner = x[1:-1] if scale.shift or scale.divide != 1 else x
        x = f"{'ln' if scale.transform == 'log' else scale.transform}({inner})"
    if scale.power != 1:
        x = f"{x}^{number_text(scale.power)}"
    return f"({x} {signed(-scale.centre)})" if scale.centre else x


def parse(text: str) -> dict[str, Any]:
    """The keys of a term. `spline(u, k1, k2, k3)'` is a spline's first curved term, as rms marks it."""
    bare = (
        with_points(text)
        .strip()
        .lower()
        .translate(str.maketrans(_PRINTED | {"’": "'", "\u2032": "'", "″": "''"}))
    )
    curve = len(bare) - len(bare := bare.rstrip("'"))
    if re.search(r"\blog\s*\(", bare):
        raise RiskcoreError(f'"{text}" does not say which logarithm. Write ln, log10 or log2.')
    try:
        if len(bare) > _LONGEST:
            raise ValueError
        match ast.parse(bare or "x", mode="eval").body:
            case ast.Call(ast.Name("spline"), [inner, *knots], []) if knots:
                return _number(inner) | {"knots": [_constant(knot) for knot in knots], "curve": curve}
            case _ if curve:
                raise ValueError
            case ast.Compare() | ast.BoolOp() as node:
                return _band(node)
            case node:
                return _number(node)
    except (SyntaxError, ValueError, ArithmeticError):
        raise RiskcoreError(
            f'"{text}" is no formula that a term can take. Call the input x, as in (x - 60) / 10, ln(x + 1),'
            " sqrt(x), x^2, max(x - 50, 0) or x >= 65."
        ) from None


def _constant(node: ast.expr) -> float:
    match node:
        case ast.Constant(int() | float() as value):
            return float(value)
        case ast.UnaryOp(ast.USub(), operand):
            return -_constant(operand)
        case ast.BinOp(left, ast.Div(), right):
            return _constant(left) / _constant(right)
    raise ValueError


def _has_x(node: ast.expr) -> bool:
    return any(isinstance(each, ast.Name) and each.id == "x" for each in ast.walk(node))


def _band(node: ast.expr) -> dict[str, Any]:
    found: list[tuple[str, float]] = []
    match node:
        case ast.BoolOp(ast.And(), values):
            found = [item for value in values for item in _band(value).items()]
        case ast.Compare(left, signs, others) if all(type(sign) in _SIDES for sign in signs):
            for first, sign, second in zip([left, *others], signs, others, strict=False):
                side = _SIDES[type(sign)]
                x, at, side = (first, second, side) if _has_x(first) else (second, first, _MIRRORED[side])
                if _number(x):
                    raise ValueError
                found.append((side, _constant(at)))
    if not found or len(dict(found)) < len(found):
        raise ValueError
    return dict(found)


def _number(node: ast.expr) -> dict[str, Any]:
    """From the inside out. A step that a `Scale` has no place for is refused."""
    match node:
        case ast.Name("x"):
            return {}
        case ast.UnaryOp(ast.USub(), inner):
            return _divided(_number(inner), -1)
        case ast.BinOp(inner, ast.Add() | ast.Sub() as sign, other) if _has_x(inner):
            return _added(_number(inner), _constant(other) * (1 if isinstance(sign, ast.Add) else -1))
        case ast.BinOp(other, ast.Add() | ast.Sub() as sign, inner):
            own = _number(inner)
            return _added(own if isinstance(sign, ast.Add) else _divided(own, -1), _constant(other))
        case ast.BinOp(inner, ast.Div(), other) if _has_x(inner):
            return _divided(_number(inner), _constant(other))
        case ast.BinOp(other, ast.Div(), inner):
            return _raised(_divided(_number(inner), _constant(other)), -1)
        case ast.BinOp(left, ast.Mult(), right):
            inner, other = (left, right) if _has_x(left) else (right, left)
            return _divided(_number(inner), 1 / _constant(other))
        case ast.BinOp(inner, ast.Pow(), other):
            return _raised(_number(inner), _constant(other))
        case ast.Call(ast.Name(name), [inner], []) if name in _FUNCTIONS:
            return _straight(_number(inner)) | {"transform": _FUNCTIONS[name]}
        case ast.Call(ast.Name("min" | "max" as name), [left, right], []):
            inner, other = (left, right) if _has_x(left) else (right, left)
            return _cut(_straight(_number(inner)), name == "max", _constant(other))
    raise ValueError


def _straight(keys: dict[str, Any]) -> dict[str, Any]:
    if keys.keys() & {"transform", "power"}:
        raise ValueError
    return keys


def _added(keys: dict[str, Any], value: float) -> dict[str, Any]:
    if keys.keys() & {"transform", "power"}:
        return keys | {"centre": keys.get("centre", 0) - value}
    return keys | {"shift": keys.get("shift", 0) + value * keys.get("divide", 1)}


def _divided(keys: dict[str, Any], value: float) -> dict[str, Any]:
    return _straight(keys) | {"divide": keys.get("divide", 1) * value}


def _raised(keys: dict[str, Any], power: float) -> dict[str, Any]:
    if keys.keys() & {"power", "centre"}:
        raise ValueError
    return keys | {"power": power}


def _cut(keys: dict[str, Any], is_floor: bool, value: float) -> dict[str, Any]:
    """A floor or a ceiling on the shifted and divided number is one on the number itself."""
    divide = keys.get("divide", 1)
    if (end := "low" if is_floor == (divide > 0) else "high") in keys:
        raise ValueError
    return keys | {end: value * divide - keys.get("shift", 0)}
