"""A typed formula in x and y. It is parsed into arithmetic on arrays, and never run as code."""

import ast
import re
import unicodedata
from collections.abc import Callable
from functools import partial

import numpy as np

from mllab.arrays import Floats
from mllab.maths.objectives import Objective
from mllab.scene.formula import OPERATIONS, PI, Expression, term
from mllab.text import InputError, listed, tr

OPERATORS: dict[type, np.ufunc] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.Mod: np.mod,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
}
FUNCTIONS: dict[str, np.ufunc] = {
    **{
        name: getattr(np, name)
        for name in ["sin", "cos", "tan", "asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh", "exp"]
    },
    **{name: getattr(np, name) for name in ["log", "log2", "log10", "sqrt", "abs", "floor", "ceil", "sign", "hypot"]},
    "ln": np.log,
    "min": np.minimum,
    "max": np.maximum,
    "pow": np.power,
}
VALUES: dict[str, Callable[[Floats], Floats | float]] = {
    "x": lambda X: X[:, 0],
    "y": lambda X: X[:, 1],
    "xy": lambda X: X[:, 0] * X[:, 1],
    "pi": lambda X: np.pi,
    "e": lambda X: np.e,
}
SPELLINGS = {"²": "^2", "³": "^3", "⁴": "^4", "−": "-", "×": "*", "·": "*", "÷": "/", "π": " pi "}
_TOKEN = re.compile(r"(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?|[a-z]+\d*|\S", re.ASCII)


def parse(formula: str) -> Objective:
    try:
        built = _build(ast.parse(_as_python(formula), mode="eval").body)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise InputError(tr("The formula is incomplete. Check its brackets and operators.")) from None
    return lambda X: np.broadcast_to(built(X), len(X))


def written_out(formula: str, x: Expression, y: Expression) -> Expression:
    """A formula that `parse` accepts, at one point. What worked lines cannot write, such as cos, is a named number."""
    names = {"x": x, "y": y, "xy": x * y, "pi": PI, "e": term(np.e)}
    operations = {function: name for name, function in OPERATIONS.items()} | {np.minimum: "min", np.maximum: "max"}

    def applied(function: np.ufunc, *arguments: ast.expr) -> Expression:
        parts = tuple(map(write, arguments))
        if function in operations:
            return Expression(operations[function], parts)
        return term(function(*(part.evaluate() for part in parts)), under=rf"\text{{{function.__name__}}}")

    def write(node: ast.expr) -> Expression:
        match node:
            case ast.Name(id=name):
                return names[name]
            case ast.UnaryOp(op=op, operand=operand):
                return write(operand) if isinstance(op, ast.UAdd) else -write(operand)
            case ast.BinOp(op=op, left=left, right=right):
                return applied(OPERATORS[type(op)], left, right)
            case ast.Call(func=ast.Name(id=name), args=arguments):
                return applied(FUNCTIONS[name], *arguments)
        return term(ast.literal_eval(node))

    return write(ast.parse(_as_python(formula), mode="eval").body)


def _as_python(formula: str) -> str:
    """People write 2x² where Python wants 2*x**2."""
    text = unicodedata.normalize("NFKC", formula.translate(str.maketrans(SPELLINGS))).lower()
    tokens = _TOKEN.findall(re.sub(r"^\s*(z|f|f\s*\(\s*x\s*,\s*y\s*\))\s*=", "", text).replace("**", "^"))
    parts = []
    for before, token in zip(["+", *tokens], [t for t in tokens if _allowed(t)], strict=False):
        if before in FUNCTIONS and token != "(":
            raise InputError(tr("Write brackets after {name}, as in {name}(x).", name=before))
        if (before in VALUES or before == ")" or _is_number(before)) and (token == "(" or token[0].isalpha()):
            parts.append("*")
        parts.append(repr(min(float(token), 1e308)) if _is_number(token) else token.replace("^", "**"))
    return " ".join(parts)


def _is_number(token: str) -> bool:
    return token.isascii() and token.lstrip(".")[:1].isdigit()


def _allowed(token: str) -> bool:
    if token in VALUES or token in FUNCTIONS or token in "+-*/^%()," or _is_number(token):
        return True
    message = tr(
        "The formula cannot use “{word}”. It may use numbers, + − * / ^, x, y, pi, e and {functions}.",
        word=token,
        functions=listed(FUNCTIONS),
    )
    raise InputError(message)


def _build(node: ast.expr) -> Callable[[Floats], Floats | float]:
    match node:
        case ast.Constant(value=float(value)):
            return lambda X: value
        case ast.Name(id=name) if name in VALUES:
            return VALUES[name]
        case ast.UnaryOp(op=op, operand=operand) if type(op) in OPERATORS:
            return partial(_apply, OPERATORS[type(op)], [_build(operand)])
        case ast.BinOp(op=op, left=left, right=right) if type(op) in OPERATORS:
            return partial(_apply, OPERATORS[type(op)], [_build(left), _build(right)])
        case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]) if name in FUNCTIONS:
            if len(arguments) != FUNCTIONS[name].nin:
                raise InputError(tr("{name} needs this many values: {count}.", name=name, count=FUNCTIONS[name].nin))
            return partial(_apply, FUNCTIONS[name], [_build(argument) for argument in arguments])
    raise SyntaxError


def _apply(function: np.ufunc, arguments: list[Callable[[Floats], Floats | float]], X: Floats) -> Floats:
    return function(*(argument(X) for argument in arguments))
