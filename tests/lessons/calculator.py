"""A student's calculator, which knows only what is on screen."""

import math
import re
from decimal import Decimal

from mllab.runs.recorder import quietly
from mllab.scene.formula import Work
from mllab.scene.worked import worked
from mllab.text import say

KEYS = {name: getattr(math, name) for name in ("sqrt", "log2", "exp", "tanh", "floor", "pi")}
KEYS |= {"ln": math.log, "abs": abs, "min": min, "max": max, "__builtins__": {}}
NUMBER = r"−?\d[\d,]*(?:\.\d+)?(?:e−?\d+)?"
# A number, a sign and another number, with an equals sign and a number after them.
TYPED_ARITHMETIC = re.compile(
    r"(\\text\{−?\d[^}]*\}|\d)\)?\s*([-+]|\\times|\\cdot|/|\}\{)\s*\(?(\\text\{−?\d|\d)[^=,]*="
)


def calculate(expression):
    try:
        return eval(expression, KEYS)
    except OverflowError:  # a calculator would go on with infinity, as in 1 / (1 + exp(800))
        return eval(expression, KEYS | {"exp": lambda x: math.exp(x) if x < 700 else math.inf})


def holds(expression, shown):
    """To one unit of the last digit."""
    return abs(calculate(expression) - float(shown)) <= 10.0 ** Decimal(shown).as_tuple().exponent


def check_arithmetic(explanation):
    for expression, shown in explanation.work:
        assert holds(expression, shown), f"{expression} is not {shown}"


def value_of(text):
    return float(text.replace("−", "-").replace(",", ""))


def false_changes(caption):
    """Such as "falls from 2 to 3"."""
    down, up = "falls?|fell|drops?|lowers?|shrinks?|cuts?", "rises?|rose|grows?|raises?|climbs?"
    pattern = rf"\b(?:({down})|{up})\b(?: [a-z']+){{0,4}} from ({NUMBER})%? to ({NUMBER})"
    found = re.finditer(pattern, caption)
    return [m[0] for m in found if (value_of(m[3]) - value_of(m[2])) * (1 if m[1] else -1) > 0]


@quietly
def told(recording, index, view=None):
    return recording.lesson.tell(recording.step(index, view))


def check_step(recording, index, view=None):
    where, telling = f"step {index + 1}, {recording.states[index].phase}", told(recording, index, view)
    wild = recording.ending is not None and recording.ending.name == "diverged"
    for part in telling.work:
        if isinstance(part, Work):
            written = worked(part)
            assert wild or written.error < 1e-4, f"{where}: {written.lines} is not what the algorithm got"
        else:
            assert not TYPED_ARITHMETIC.search(re.sub(r"[_^]\{[^{}]*\}|\{\\times\}10", "", part)), f"{where}: {part}"
    assert not false_changes(say(telling.caption)), where
