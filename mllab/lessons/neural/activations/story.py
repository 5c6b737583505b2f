"""What the activations lesson says at each step."""

from collections.abc import Mapping

from mllab.arrays import Floats
from mllab.lessonkit.lesson import Step
from mllab.lessonkit.neurons import OUTPUTS, SLOPES, share
from mllab.lessonkit.telling import Phases, Telling
from mllab.lessons.neural.activations.about import Code, Settings
from mllab.lessons.neural.activations.algorithm import SMOOTH, Phase, State, gradients, tempered
from mllab.scene.formula import Work, exp, term, total
from mllab.scene.frame import Row, Table
from mllab.scene.ties import Tie
from mllab.text import Words, join, percent, tex, tr

PHASES: Phases = {
    Phase.CURVE: (tr("The functions"), Code.NEURON),
    Phase.LAYER: (tr("Through depth"), Code.LAYER),
    Phase.SCALE: (tr("Softmax · scale"), Code.SCALE),
    Phase.EXPONENTIATE: (tr("Softmax · exponentiate"), Code.RAISE),
    Phase.NORMALISE: (tr("Softmax · normalise"), Code.DIVIDE),
    Phase.TEMPERATURE: (tr("Temperature T"), Code.SCALE),
}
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


def curve(name: str, z: float, a: float, slope: float) -> Telling:
    symbols, caption = CURVES[name]
    here = tr("At z = {z} it gives {a}, with slope {slope}.", z=z, a=a, slope=slope)
    if name not in SMOOTH:
        return Telling(NAMES[name], join(caption, here), [symbols], [rf"g({tex(z)})={tex(a)}"])
    point = Tie("here", panel="value")
    work = [
        Work("g", OUTPUTS[name](term(z, tie=Tie("z", panel="value"))), a, tie=point),
        Work(r"g^{\prime}", SLOPES[name][1](term(a, tie=point)), slope, tie=Tie("here", panel="slope")),
    ]
    return Telling(NAMES[name], join(caption, here), [symbols], work)


def layer(step: Step[State], s: Settings, chains: Mapping[str, tuple[Floats, Floats]]) -> Telling:
    """`chains` has each function's outputs and factors."""
    n, i = step.state.at, step.picked("chains", 0, len(chains))
    left = {name: gradients(factors)[n - 1] for name, (_, factors) in chains.items()}
    caption = tr(
        "Each layer multiplies the gradient by its weight and slope. So far that leaves {sigmoid} through sigmoid, "
        "{tanh} through tanh and {relu} through ReLU.",
        **left,
    )
    rows = [Row([NAMES[name], chains[name][1][n - 1], left[name]], j + 1, j == i) for j, name in enumerate(left)]
    table = Table(tr("The gradient so far"), ["g", tr("Factor"), tr("Product")], rows)
    name, (a, factors) = list(chains.items())[i]
    slope, tie = SLOPES[name][1](term(a[n - 1])), Tie("chains", i, pick=True)
    if n == 1:
        symbols = r"\frac{\partial a_1}{\partial z}=g^{\prime}(z)"
        work = [Work("a", OUTPUTS[name](term(s.z)), a[0]), Work(r"g^{\prime}", slope, left[name], tie=tie)]
    else:
        symbols = r"\frac{\partial a_l}{\partial z}=\frac{\partial a_{l-1}}{\partial z}\,w\,g^{\prime}(z_l)"
        work = [
            Work("a", OUTPUTS[name](term(s.weight) * a[n - 2]), a[n - 1]),
            Work(r"w\,g^{\prime}", s.weight * slope, factors[n - 1]),
            Work(r"\partial a/\partial z", term(gradients(factors)[n - 2]) * factors[n - 1], left[name], tie=tie),
        ]
    return Telling(tr("Layer {n}", n=n), caption, [symbols], work, table)


def shares(step: Step[State], scores: Floats, usual: float) -> Telling:
    phase, T, top, n = step.state.phase, step.state.temperature, int(scores.argmax()), len(scores)
    scaled, raised, p = tempered(scores, T)
    early = phase in (Phase.SCALE, Phase.EXPONENTIATE)
    i, (heading, _) = step.picked("bars", int(scores.argmin()) if early else top, n), PHASES[phase]
    tie = Tie("bars", i, pick=True, panel="slope")
    if phase is Phase.SCALE:
        caption = tr(
            "Only differences between scores matter, so the largest, {top}, is taken off each. The rest is divided by "
            "the temperature, {T}.",
            top=scores[top],
            T=T,
        )
        own, largest = (term(scores[j], tie=Tie("bars", j, panel="value")) for j in (i, top))
        work = Work(f"s_{i + 1}", (own - largest) / T, scaled[i], tie=tie)
        return Telling(heading, caption, [r"s_i=(z_i-\max z)/T"], [work])
    if phase is Phase.EXPONENTIATE:
        caption = tr(
            "The exponential makes every score positive, and turns gaps into ratios. The results add up to {total}.",
            total=raised.sum(),
        )
        work = Work("", exp(term(scaled[i])), raised[i], tie=tie)
        return Telling(heading, caption, [r"e^{s_i}"], [work])
    if phase is Phase.NORMALISE:
        caption = tr(
            "Dividing by the sum gives probabilities that add up to 1. The top score gets {p}.", p=percent(p[top])
        )
        powers = [term(value, tie=Tie("bars", j, panel="slope")) for j, value in enumerate(raised)]
        return Telling(heading, caption, [SOFTMAX], [Work(f"p_{i + 1}", powers[i] / total(powers), p[i], tie=tie)])
    hot = tr("A higher temperature shrinks the gaps, so the classes even out: the top one gets {p}.")
    cold = tr("A lower temperature widens the gaps, so softmax nears the plain maximum: the top one gets {p}.")
    caption = (hot if usual < T else cold).with_values(p=percent(p[top]))
    work = Work(f"p_{i + 1}", share(scores / T, i), p[i], tie=tie)
    return Telling(
        tr("Temperature {T}", T=T), caption, [SOFTMAX], [Work(f"z_{i + 1}/T", term(scores[i]) / T, scores[i] / T), work]
    )
