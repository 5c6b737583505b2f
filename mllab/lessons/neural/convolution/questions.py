"""What the convolution lesson asks: the outlined cell, which is left blank."""

from dataclasses import replace

import numpy as np

from mllab.arrays import Floats
from mllab.lessonkit.asking import products, shown, term, tidy
from mllab.lessons.neural.convolution import diagram
from mllab.lessons.neural.convolution.about import Settings
from mllab.lessons.neural.convolution.algorithm import Pass, Phase, State, operands
from mllab.scene.frame import Question
from mllab.scene.question import blank
from mllab.text import join, number, tr
from mllab.text.numbers import fixed

FILLED = {Phase.SLIDE: "y", Phase.POOL: "pooled", Phase.KERNEL: "dK", Phase.BACK: "dx"}
ASKED = 3  # cells on each grid's diagonal
PROMPTS = {
    Phase.SLIDE: tr(
        "Multiply the outlined patch by the kernel, cell by cell, and add the products and the bias, {bias}."
    ),
    Phase.KERNEL: tr("Multiply the outlined inputs by δ, cell by cell, and add the products."),
    Phase.BACK: tr("Multiply the outlined patch by the turned kernel, cell by cell, and add the products."),
    "max": tr("The outlined block is pooled by its maximum."),
    "average": tr("The outlined block is pooled by its mean."),
}


def ask(p: Pass, state: State, s: Settings) -> Question | None:
    r, c = state.row, state.column
    if state.phase not in FILLED or r != c or r >= ASKED:
        return None
    grid = getattr(p, FILLED[state.phase]).copy()
    value, grid[r, c] = grid[r, c], np.nan
    if state.phase is Phase.POOL:
        block = _read(p.y[2 * r :, 2 * c :][:2, :2]).ravel()
        cells, largest = [number(v, 6) for v in block], s.pooling == "max"
        found, working = (
            (block.max(), f"max({', '.join(cells)})") if largest else (block.mean(), f"({' + '.join(cells)}) / 4")
        )
    else:
        a, b = (_read(operand).ravel() for operand in operands(p, state, s.stride))
        used, bias = a * b != 0, float(shown(s.bias)) * (state.phase is Phase.SLIDE)
        if used.sum() > 16:
            return None
        found = tidy(a @ b + bias, a * b)
        working = (products(a[used], b[used], 6) or "0") + (f" + {term(bias)}" if bias else "")
    how = PROMPTS[s.pooling if state.phase is Phase.POOL else state.phase].with_values(bias=s.bias)
    prompt = join(
        tr("What goes in the empty outlined cell, in row {row} and column {column}?", row=r + 1, column=c + 1), how
    )
    plots = {"grids": diagram.grids(replace(p, **{FILLED[state.phase]: grid}), state, s).plot()}
    return Question(prompt, working, plots, blanks=[blank(tr("The cell"), value, found)])


def _read(grid: Floats) -> Floats:
    """As the diagram rounds it."""
    return np.array([float(fixed(v).replace("−", "-")) for v in grid.ravel().tolist()]).reshape(grid.shape)
