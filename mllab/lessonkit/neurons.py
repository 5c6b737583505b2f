"""The arithmetic that networks share: a neuron's sum and output, softmax, a loss, and a weight's update."""

from collections.abc import Callable
from typing import Any

import numpy as np

from mllab.arrays import Floats
from mllab.maths.activations import softmax
from mllab.maths.optimisers import Adam, Descent, Momentum
from mllab.maths.training import Model, Update
from mllab.scene.formula import Expression, Work, exp, ln, maximum, others, sigmoid, sqrt, tanh, term, total
from mllab.scene.ties import Tie

SOFTMAX = r"p_k=e^{z_k}/\Sigma_j e^{z_j}"
CROSS_ENTROPY = r"L=-\frac{1}{n}\sum_i\ln p_i(y_i)"
RULES = {
    Descent: r"w\leftarrow w-\eta\,g",
    Momentum: r"v\leftarrow 0.9v+g,\quad w\leftarrow w-\eta\,v",
    Adam: r"w\leftarrow w-\eta\,\hat m/(\sqrt{\hat v}+\epsilon)",
}
OUTPUTS: dict[str, Callable[[Expression], Expression]] = {
    "tanh": tanh,
    "sigmoid": sigmoid,
    "relu": lambda z: maximum(0, z),
    "linear": lambda z: z,
}
SLOPES: dict[str, tuple[str, Callable[[Expression], Expression]]] = {  # in terms of the output a
    "tanh": ("1-a^2", lambda a: 1 - a**2),
    "sigmoid": ("a(1-a)", lambda a: a * (1 - a)),
    "relu": ("[a>0]", lambda a: term(a.evaluate() > 0)),
    "linear": ("1", lambda a: term(1)),
}
Ties = Callable[[int], Tie | None]  # of each item of a vector


def along(key: str, first: int = 0, stride: int = 1) -> Ties:
    """To the items of a mark or spot in turn. A grid's column has the grid's width as its stride."""
    return lambda i: Tie(key, first + stride * i)


def untied(i: int) -> None:
    return None


def weighted(w: Any, x: Any, w_ties: Ties = untied, x_ties: Ties = untied, most: int = 3) -> Expression:
    """Σ wᵢxᵢ. Of many products, the largest are written out."""
    w, x = np.ravel(w), np.ravel(x)
    order = np.argsort(-np.abs(w * x), kind="stable")
    shown, rest = np.split(order, [most if len(w) <= most else most - 1])
    parts = [term(w[i], tie=w_ties(i)) * term(x[i], tie=x_ties(i)) for i in sorted(shown.tolist())]
    return total([*parts, *([others(w[rest] * x[rest])] if len(rest) else [])], most)


def share(z: Floats, k: int, ties: Ties = untied) -> Expression:
    """Softmax. Scores whose powers no calculator could hold are first lowered alike, which changes nothing."""
    top = z.max() if abs(z.max()) > 200 else 0
    powers = [exp(term(v, tie=ties(j)) - top if top else term(v, tie=ties(j))) for j, v in enumerate(z)]
    return powers[k] / total([powers[k], *powers[:k], *powers[k + 1 :]], 2)


def example_loss(net: Model, z: Floats, k: int, tie: Tie | None = None) -> list[Work]:
    """The probability that the scores give to the true class k, and what that costs."""
    p = softmax(z)[k]
    return [Work("p", share(z, k), p, tie=tie), Work("L", -ln(term(p, tie=tie)), net.judge(z[None], np.array([k]))[0])]


def weight_update(update: Update, i: int, tie: Tie | None = None, whole: bool = True) -> list[Work]:
    """How weight i moves; and if `whole`, how the optimiser's memory takes in its gradient."""

    def at(values: Floats | float) -> float:
        return float(np.broadcast_to(values, update.old.shape)[i])

    g, old, new = term(update.gradient[i]), update.before, update.after
    memory, direction = [], g
    if isinstance(old, Momentum) and isinstance(new, Momentum):
        memory, direction = [Work("v", old.beta * term(at(old.velocity)) + g, at(new.velocity))], term(at(new.velocity))
    elif isinstance(old, Adam) and isinstance(new, Adam):
        (m, v), a, b = map(at, new.unbiased()), term(old.beta1), term(old.beta2)
        memory = [
            Work(r"\hat m", (a * at(old.m) + (1 - old.beta1) * g) / (1 - a**new.t), m),
            Work(r"\hat v", (b * at(old.v) + (1 - old.beta2) * g**2) / (1 - b**new.t), v),
        ]
        direction = m / (sqrt(v) + 1e-8)
    was, now = update.old[i], update.new[i]
    digits = 3 if f"{was:.3g}" != f"{now:.3g}" else 4 if f"{was:.4g}" != f"{now:.4g}" else 5
    return [*memory * whole, Work("w", was - new.rate * direction, now, tie=tie, digits=digits)]
