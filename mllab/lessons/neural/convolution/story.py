"""What the convolution lesson says at each step."""

import numpy as np

from mllab.arrays import Floats
from mllab.lessonkit.parameters import Values
from mllab.lessons.neural.convolution.algorithm import Pass, State, operands
from mllab.scene.frame import Explanation
from mllab.text import join, number, tex, tr

SLIDE = r"y_{rc}=b+\Sigma_{ij}\,K_{ij}\,x_{rs+i,\,cs+j}"


def _added(terms: Floats, total: float) -> str:
    shown = "".join(f"{'+-'[int(v < 0)] if i or v < 0 else ''}{tex(abs(v))}" for i, v in enumerate(terms[:6]))
    return shown + r"+\ldots" * (len(terms) > 6) + f"={tex(total, 4)}"


def explain(p: Pass, state: State, values: Values) -> Explanation:
    r, c, stride = state.row, state.column, values["stride"]
    where = {"row": r + 1, "column": c + 1}
    if state.phase == "start":
        caption = tr(
            "A kernel of {kernel} moves {stride} at a time over {size} cells, padding included. It has {out} stops, "
            "and each gives one output.",
            stride=stride,
            **{name: "{}×{}".format(*a.shape) for name, a in (("kernel", p.K), ("size", p.x), ("out", p.y))},
        )
        filled = rf"\lfloor({len(p.dx)}+2\cdot{values['padding']}-{len(p.K)})/{stride}\rfloor+1={len(p.y)}"
        return Explanation(tr("The size of the output"), caption, 1, [r"m=\lfloor(n+2p-k)/s\rfloor+1"], [filled])
    if state.phase == "pool":
        block, top = p.y[2 * r :, 2 * c :][:2, :2].ravel(), values["pooling"] == "max"
        caption = join(
            tr(
                "Of each block only the largest is kept, here {value}: the pattern is somewhere near, and the exact "
                "place is dropped.",
                value=p.pooled[r, c],
            )
            if top
            else tr(
                "Each block becomes its mean, here {value}, which blurs the map as it halves it.", value=p.pooled[r, c]
            ),
            tr("An odd last row or column is left out.") if len(p.y) % 2 or p.y.shape[1] % 2 else None,
        )
        name = r"\max" if top else r"\text{mean}"
        return Explanation(
            tr("Pool ({row}, {column})", **where),
            caption,
            3,
            [rf"p={name}(y_1,y_2,y_3,y_4)"],
            [f"{name}{tex(block)}={tex(p.pooled[r, c], 4)}"],
        )
    if state.phase == "gradient":
        route = {
            "max": tr("Only the largest of each block counted, so it gets all of the gradient."),
            "average": tr("Each cell of a block gets a quarter of it."),
        }.get(values["pooling"])
        caption = join(tr("Take a simple loss, whose gradient at each final output is that output."), route)
        symbols = r"L=\frac{1}{2}\Sigma\,p^2,\quad\partial L/\partial p=p"
        return Explanation(tr("Backward · δ"), caption, 4, [symbols], [f"L={tex((p.pooled**2).sum() / 2, 4)}"])
    if state.phase == "turn":
        caption = tr(
            "As the kernel moved right and down, each input met its weights from last to first. So the way back uses "
            "the kernel turned by 180°."
        )
        return Explanation(tr("Turn the kernel"), caption, 6, [r"\partial L/\partial x=\delta\ast\text{rot}_{180}(K)"])
    if state.phase == "done":
        caption = tr(
            "The same {weights} weights and one bias made all {outputs} outputs. A dense layer would need {dense} "
            "weights for that.",
            weights=p.K.size,
            outputs=p.y.size,
            dense=p.dx.size * p.y.size,
        )
        filled = rf"{p.dx.size}\times{p.y.size}={p.dx.size * p.y.size}"
        return Explanation(tr("The result"), caption, 7 if values["backward"] else 2, [SLIDE], [filled])
    rows = np.multiply(*operands(p, state, stride)).sum(axis=1)
    if state.phase == "slide":
        y = p.y[r, c]
        match = (
            tr("The patch looks like the kernel's opposite."),
            tr("The kernel finds nothing here."),
            tr("The patch looks like the kernel."),
        )[int(np.sign(rows.sum())) + 1]
        caption = join(
            tr(
                "Each cell is multiplied by the weight over it. The products, summed row by row, and the bias make "
                "{y}.",
                y=number(y, 4),
            ),
            match,
        )
        terms = np.append(values["bias"], rows) if values["bias"] else rows
        return Explanation(tr("Output ({row}, {column})", **where), caption, 2, [SLIDE], [_added(terms, y)])
    if state.phase == "kernel":
        caption = tr(
            "This weight was used at all {n} stops. Its gradient adds up δ times the input that it met at each: "
            "{value}.",
            n=p.dy.size,
            value=number(p.dK[r, c], 4),
        )
        symbols = r"\partial L/\partial K_{ij}=\Sigma_{rc}\,\delta_{rc}\,x_{rs+i,\,cs+j}"
        return Explanation(
            tr("Kernel's gradient ({row}, {column})", **where), caption, 5, [symbols], [_added(rows, p.dK[r, c])]
        )
    caption = tr(
        "This input collects δ from each output that it fed, times the weight that joined them: {value}.",
        value=number(p.dx[r, c], 4),
    )
    return Explanation(
        tr("Input's gradient ({row}, {column})", **where),
        caption,
        7,
        [r"\partial L/\partial x=\delta\ast\text{rot}_{180}(K)"],
        [_added(rows, p.dx[r, c])],
    )
