"""What the convolution lesson asks: the outlined cell, which is left blank."""

from dataclasses import replace

import numpy as np

from mllab.arrays import Floats
from mllab.lessonkit.asking import blank, products, shown, term, tidy
from mllab.lessonkit.parameters import Values
from mllab.lessons.neural.convolution import diagram
from mllab.lessons.neural.convolution.algorithm import Pass, State, operands
from mllab.scene.frame import Question
from mllab.text import join, number, tr
from mllab.text.numbers import fixed

FILLED = {"slide": "y", "pool": "pooled", "kernel": "dK", "back": "dx"}
ASKED = 3  # cells on each grid's diagonal
PROMPTS = {
    "slide": tr("Multiply the outlined patch by the kernel, cell by cell, and add the products and the bias, {bias}."),
    "kernel": tr("Multiply the outlined inputs by δ, cell by cell, and add the products."),
    "back": tr("Multiply the outlined patch by the turned kernel, cell by cell, and add the products."),
    "max": tr("The outlined block is pooled by its maximum."),
    "average": tr("The outlined block is pooled by its mean."),
}


def ask(p: Pass, state: State, values: Values) -> Question | None:
    r, c = state.row, state.column
    if state.phase not in FILLED or r != c or r >= ASKED:
        return None
    grid = getattr(p, FILLED[state.phase]).copy()
    value, grid[r, c] = grid[r, c], np.nan
    if state.phase == "pool":
        block = _read(p.y[2 * r :, 2 * c :][:2, :2]).ravel()
        cells, largest = [number(v, 6) for v in block], values["pooling"] == "max"
        found, working = (
            (block.max(), f"max({', '.join(cells)})") if largest else (block.mean(), f"({' + '.join(cells)}) / 4")
        )
    else:
        a, b = (_read(operand).ravel() for operand in operands(p, state, values["stride"]))
        used, bias = a * b != 0, float(shown(values["bias"])) * (state.phase == "slide")
        if used.sum() > 16:
            return None
        found = tidy(a @ b + bias, a * b)
        working = (products(a[used], b[used], 6) or "0") + (f" + {term(bias)}" if bias else "")
    how = PROMPTS[values["pooling"] if state.phase == "pool" else state.phase].with_values(bias=values["bias"])
    prompt = join(
        tr("What goes in the empty outlined cell, in row {row} and column {column}?", row=r + 1, column=c + 1), how
    )
    plots = {"grids": diagram.grids(replace(p, **{FILLED[state.phase]: grid}), state, values).plot()}
    return Question(prompt, working, plots, blanks=[blank(tr("The cell"), value, found)])


def _read(grid: Floats) -> Floats:
    """As the diagram rounds it."""
    return np.array([float(fixed(v).replace("−", "-")) for v in grid.ravel().tolist()]).reshape(grid.shape)
