"""What the perceptron asks: a point's weighted sum, and the weights after its update."""

import numpy as np

from mllab.lessonkit.asking import by_hand, products, shown, term, tidy
from mllab.lessonkit.job import Job
from mllab.lessons.neural.perceptron.algorithm import Phase, State, weighted_sums
from mllab.lessons.neural.perceptron.story import taught
from mllab.scene.frame import Plot, Question
from mllab.scene.question import blank
from mllab.text import join, number, tr, vector


def ask(job: Job, off: int, rate: float, state: State, plots: dict[str, Plot]) -> Question | None:
    """`plots` shows the mistake, before any update."""
    if not by_hand(job):
        return None
    k, digits, exact = taught(state), job.digits, np.append(job.X[state.row], 1)
    names = [*(f"w{'₁₂₃₄'[i]}" for i in range(len(exact) - 1)), "b"]
    old = state.old[k]
    x, w = shown(exact, digits), shown([tidy(v, old) for v in old], digits + 1)
    given = {"x": vector(x[:-1], digits), "w": vector(w[:-1], digits + 1), "b": number(w[-1], digits + 1)}
    facts = tr("The ringed point is x = {x}. The unit has w = {w} and b = {b}.", **given)
    if state.phase is Phase.MISTAKE:
        found = blank("w·x + b", weighted_sums(state.W, exact[:-1])[k], tidy((w * x).sum(), w * x))
        working = f"{products(w[:-1], x[:-1], digits + 1)} + {term(w[-1], digits + 1)}"
        return Question(join(facts, tr("What is its weighted sum?")), working, plots, blanks=[found])
    error, rate = int(state.error[k]), float(shown(rate))
    target = 1 if error > 0 else off
    prompt = tr(
        "It answered ŷ = {y}, and should have answered t = {t}. With η = {rate}, what are the new weights? The rule is "
        "w ← w + η (t − ŷ) x, and the bias has an input of 1.",
        y=1 + off - target,
        t=target,
        rate=rate,
    )
    new = [tidy(v, w) for v in w + rate * error * x]
    working = f"{vector(w, digits + 1)} + {number(rate)} × {term(error)} × {vector(x, digits)}"
    return Question(join(facts, prompt), working, plots, blanks=list(map(blank, names, state.W[k], new, w)))
