"""What the activations lesson says at each step."""

from collections.abc import Mapping

import numpy as np

from mllab.arrays import Floats
from mllab.lessons.neural.activations.algorithm import State, gradients, tempered
from mllab.scene.frame import Explanation, Row, Table
from mllab.text import Words, join, percent, tex, tr
from mllab.text.numbers import fraction

NAMES: dict[str, Words] = {"step": tr("Step function"), "sigmoid": "Sigmoid", "tanh": "tanh", "relu": "ReLU"}
CURVES = {
    "step": (
        r"g(z)=[z>0],\quad g^{\prime}=0",
        tr(
            "Step jumps from 0 to 1 and is flat elsewhere. With no slope, a gradient cannot say which way to move a "
            "weight."
        ),
    ),
    "sigmoid": (
        r"g(z)=\frac{1}{1+e^{-z}},\quad g^{\prime}=g(1-g)",
        tr("Sigmoid is a smooth step. Its slope is never above 0.25, and fades on both sides."),
    ),
    "tanh": (
        r"g(z)=\tanh z,\quad g^{\prime}=1-g^2",
        tr("tanh is centred on 0, where its slope is 1. It too flattens, or saturates, on both sides."),
    ),
    "relu": (
        r"g(z)=\max(0,z),\quad g^{\prime}=[z>0]",
        tr("ReLU passes positive sums unchanged, so it never saturates there. Below zero it passes nothing."),
    ),
}
SOFTMAX = r"p_i=\frac{e^{z_i/T}}{\Sigma_j e^{z_j/T}}"


def curve(name: str, z: float, a: float, slope: float) -> Explanation:
    symbols, caption = CURVES[name]
    here = tr("At z = {z} it gives {a}, with slope {slope}.", z=z, a=a, slope=slope)
    return Explanation(
        NAMES[name], join(caption, here), 1, [symbols], [rf"g({tex(z)})={tex(a)},\ g^{{\prime}}={tex(slope)}"]
    )


def layer(n: int, factors: Mapping[str, Floats]) -> Explanation:
    left = {name: gradients(values[:n])[-1] for name, values in factors.items()}
    most = max(left, key=lambda name: abs(left[name]))
    caption = tr(
        "Each layer multiplies the gradient by its weight and slope. So far that leaves {sigmoid} through sigmoid, "
        "{tanh} through tanh and {relu} through ReLU.",
        **left,
    )
    rows = [Row([NAMES[name], factors[name][n - 1], left[name]], i + 1, name == most) for i, name in enumerate(left)]
    table = Table(tr("The gradient so far"), ["g", tr("Factor"), tr("Product")], rows)
    before = float(np.prod(factors["sigmoid"][: n - 1]))
    filled = rf"\text{{sigmoid: }}{tex(before)}\times{tex(factors['sigmoid'][n - 1])}={tex(left['sigmoid'])}"
    symbols = (
        r"\frac{\partial a_l}{\partial z}=\frac{\partial a_{l-1}}{\partial z}\,w\,g^{\prime}(z_l)"
        if n > 1
        else r"\frac{\partial a_1}{\partial z}=g^{\prime}(z)"
    )
    return Explanation(tr("Layer {n}", n=n), caption, 2, [symbols], [filled], table)


def shares(state: State, scores: Floats, usual: float) -> Explanation:
    T, low, top = state.temperature, int(scores.argmin()), int(scores.argmax())
    scaled, raised, p = tempered(scores, T)
    if state.phase == "scale":
        caption = tr(
            "Only differences between scores matter, so the largest, {top}, is taken off each. The rest is divided by "
            "the temperature, {T}.",
            top=scores[top],
            T=T,
        )
        filled = rf"s_{low + 1}=({tex(scores[low])}-{tex(scores[top])})/{tex(T)}={tex(scaled[low])}"
        return Explanation(tr("Softmax · scale"), caption, 3, [r"s_i=(z_i-\max z)/T"], [filled])
    if state.phase == "exponentiate":
        caption = tr(
            "The exponential makes every score positive, and turns gaps into ratios. The results add up to {total}.",
            total=raised.sum(),
        )
        return Explanation(
            tr("Softmax · exponentiate"), caption, 4, [r"e^{s_i}"], [rf"e^{{{tex(scaled[low])}}}={tex(raised[low])}"]
        )
    filled = rf"p_{top + 1}={fraction(1, raised.sum())}={tex(p[top])}"
    if state.phase == "normalise":
        caption = tr(
            "Dividing by the sum gives probabilities that add up to 1. The top score gets {p}.", p=percent(p[top])
        )
        return Explanation(tr("Softmax · normalise"), caption, 5, [SOFTMAX], [filled])
    hot = tr("A higher temperature shrinks the gaps, so the classes even out: the top one gets {p}.")
    cold = tr("A lower temperature widens the gaps, so softmax nears the plain maximum: the top one gets {p}.")
    caption = (hot if usual < T else cold).with_values(p=percent(p[top]))
    return Explanation(tr("Temperature {T}", T=T), caption, 3, [SOFTMAX], [filled])
