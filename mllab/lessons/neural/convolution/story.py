"""What the convolution lesson says at each step."""

from typing import assert_never

import numpy as np

from mllab.arrays import Floats
from mllab.lessonkit.lesson import Step
from mllab.lessonkit.neurons import along, weighted
from mllab.lessonkit.telling import Phases, Telling
from mllab.lessons.neural.convolution.about import Code, Settings
from mllab.lessons.neural.convolution.algorithm import Pass, Phase, State, operands
from mllab.scene.formula import Work, floor, maximum, term, total
from mllab.scene.ties import Tie
from mllab.text import Words, join, number, tr

PHASES: Phases = {
    Phase.START: (tr("The size of the output"), Code.PAD),
    Phase.SLIDE: (tr("Convolution"), Code.SLIDE),
    Phase.POOL: (tr("Pooling"), Code.POOL),
    Phase.GRADIENT: (tr("Backward · δ"), Code.GRADIENT),
    Phase.KERNEL: (tr("Kernel's gradient"), Code.KERNEL),
    Phase.TURN: (tr("Turn the kernel"), Code.TURN),
    Phase.BACK: (tr("Input's gradient"), Code.BACK),
    Phase.DONE: (tr("The result"), Code.BACK),
}
SLIDE = r"y_{rc}=b+\Sigma_{ij}\,K_{ij}\,x_{rs+i,\,cs+j}"
KERNEL = r"\partial L/\partial K_{ij}=\Sigma_{rc}\,\delta_{rc}\,x_{rs+i,\,cs+j}"
BACK = r"\partial L/\partial x=\delta\ast\text{rot}_{180}(K)"


def tell(p: Pass, step: Step[State], s: Settings) -> Telling:
    state, r, c = step.state, step.state.row, step.state.column
    where = {"row": r + 1, "column": c + 1}
    match state.phase:
        case Phase.START:
            caption: Words = tr(
                "A kernel of {kernel} moves {stride} at a time over {size} cells, padding included. It has {out} "
                "stops, and each gives one output.",
                stride=s.stride,
                **{name: "{}×{}".format(*a.shape) for name, a in (("kernel", p.K), ("size", p.x), ("out", p.y))},
            )
            n, k = term(len(p.dx), tie=Tie("grid 0")), term(len(p.K), tie=Tie("grid 1"))
            size = Work("m", floor((n + 2 * term(s.padding) - k) / s.stride) + 1, len(p.y), tie=Tie("grid 2"))
            return Telling(tr("The size of the output"), caption, [r"m=\lfloor(n+2p-k)/s\rfloor+1"], [size])
        case Phase.SLIDE:
            match = (
                tr("The patch looks like the kernel's opposite."),
                tr("The kernel finds nothing here."),
                tr("The patch looks like the kernel."),
            )[int(np.sign(round(p.y[r, c] - s.bias, 12))) + 1]
            caption = tr(
                "Each cell is multiplied by the weight over it. The products, summed row by row, and the bias make "
                "{y}.",
                y=number(p.y[r, c], 4),
            )
            work = _cell(p, step, s, "y", p.y, s.bias)
            return Telling(tr("Output ({row}, {column})", **where), join(caption, match), [SLIDE], work)
        case Phase.POOL:
            return _pool(p, r, c, s.pooling == "max")
        case Phase.GRADIENT:
            return _gradient(p, step, s.pooling)
        case Phase.KERNEL:
            caption = tr(
                "This weight was used at all {n} stops. Its gradient adds up δ times the input that it met at each: "
                "{value}.",
                n=p.dy.size,
                value=number(p.dK[r, c], 4),
            )
            work = _cell(p, step, s, r"\Sigma", p.dK)
            return Telling(tr("Kernel's gradient ({row}, {column})", **where), caption, [KERNEL], work)
        case Phase.TURN:
            caption = tr(
                "As the kernel moved right and down, each input met its weights from last to first. So the way back "
                "uses the kernel turned by 180°."
            )
            return Telling(tr("Turn the kernel"), caption, [BACK])
        case Phase.BACK:
            caption = tr(
                "This input collects δ from each output that it fed, times the weight that joined them: {value}.",
                value=number(p.dx[r, c], 4),
            )
            work = _cell(p, step, s, r"\Sigma", p.dx)
            return Telling(tr("Input's gradient ({row}, {column})", **where), caption, [BACK], work)
        case Phase.DONE:
            caption = tr(
                "The same {weights} weights and one bias made all {outputs} outputs. A dense layer would need {dense} "
                "weights for that.",
                weights=p.K.size,
                outputs=p.y.size,
                dense=p.dx.size * p.y.size,
            )
            dense = Work("", term(p.dx.size) * p.y.size, p.dx.size * p.y.size)
            return Telling(tr("The result"), caption, [SLIDE], [dense], line=Code.BACK if s.backward else Code.SLIDE)
        case _:
            assert_never(state.phase)


def _cell(p: Pass, step: Step[State], s: Settings, name: str, grid: Floats, bias: float = 0) -> list[Work]:
    """One row of the products, and then all the rows."""
    (a, b), cell = operands(p, step.state, s.stride), (step.state.row, step.state.column)
    rows, across = (a * b).sum(axis=1), a.shape[1]
    i = step.picked("operand 2", int(np.abs(a * b).sum(axis=1).argmax()) * across, a.size) // across
    row = weighted(a[i], b[i], along("operand 0", i * across), along("operand 1", i * across), 4)
    added = total(rows, 5)
    return [
        Work(f"r_{{{i + 1}}}", row, rows[i], tie=Tie("operand 2", (i, None), pick=True), digits=4),
        Work(name, added + bias if bias else added, grid[cell], tie=Tie("grid 2", cell), digits=4),
    ]


def _pool(p: Pass, r: int, c: int, largest: bool) -> Telling:
    how = (
        tr(
            "Of each block only the largest is kept, here {value}: the pattern is somewhere near, and the exact place "
            "is dropped."
        )
        if largest
        else tr("Each block becomes its mean, here {value}, which blurs the map as it halves it.")
    )
    odd = tr("An odd last row or column is left out.") if len(p.y) % 2 or p.y.shape[1] % 2 else None
    block = [term(p.y[2 * r + i, 2 * c + j], tie=Tie("operand 0", (i, j))) for i, j in np.ndindex(2, 2)]
    work = Work("p", maximum(*block) if largest else total(block) / 4, p.pooled[r, c], tie=Tie("grid 3", (r, c)))
    heading, name = tr("Pool ({row}, {column})", row=r + 1, column=c + 1), r"\max" if largest else r"\text{mean}"
    return Telling(heading, join(how.with_values(value=p.pooled[r, c]), odd), [rf"p={name}(y_1,y_2,y_3,y_4)"], [work])


def _gradient(p: Pass, step: Step[State], pooling: str) -> Telling:
    route = {
        "max": tr("Only the largest of each block counted, so it gets all of the gradient; in a tie, the first does."),
        "average": tr("Each cell of a block gets a quarter of it."),
    }.get(pooling)
    caption = join(tr("Take a simple loss, whose gradient at each final output is that output."), route)
    r, c = divmod(step.picked("grid 1", int(np.abs(p.dy).argmax()), p.dy.size), p.dy.shape[1])
    if pooling == "none":
        back = term(p.y[r, c])
    elif r // 2 < len(p.pooled) and c // 2 < p.pooled.shape[1]:
        won = p.y[r - r % 2 :, c - c % 2 :][:2, :2].argmax() == 2 * (r % 2) + c % 2
        back = term(p.pooled[r // 2, c // 2], tie=Tie("grid 2", (r // 2, c // 2)))
        back = back * term(won) if pooling == "max" else back / 4
    else:
        back = term(0)
    work = [
        Work("L", total(term(v) ** 2 for v in p.pooled.flat) / 2, (p.pooled**2).sum() / 2, digits=4),
        Work(r"\delta", back, p.dy[r, c], tie=Tie("grid 1", (r, c), pick=True), digits=4),
    ]
    return Telling(tr("Backward · δ"), caption, [r"L=\frac{1}{2}\Sigma\,p^2,\quad\partial L/\partial p=p"], work)
