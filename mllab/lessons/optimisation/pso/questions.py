"""What the particle swarm asks: one particle's new velocity, and where that takes it."""

import numpy as np

from mllab.arrays import Floats
from mllab.lessonkit.asking import shown, term, tidy
from mllab.lessons.optimisation.pso.algorithm import Rules, Steering
from mllab.lessons.optimisation.working import AXES
from mllab.scene.frame import Plot, Question
from mllab.scene.question import blank
from mllab.text import Words, number, tr, vector


def velocity(s: Steering, i: int, axis: int, rules: Rules, digits: int, plots: dict[str, Plot]) -> Question:
    """On one axis, since the other is the same work again."""
    x, p, g = shown([s.x[i, axis], s.p[i, axis], s.g[axis]], digits)
    v, w, c1, c2 = shown([s.v[i, axis], s.w, rules.own, rules.social])
    r1, r2 = shown(s.r[:, i, axis])
    prompt = tr(
        "What is the ringed particle's new velocity along {axis}, before any limit? The rule is v ← w v + c₁ r₁ (p − "
        "x) + c₂ r₂ (g − x), where x is its place, p its own best and g the swarm's.",
        axis=AXES[axis],
    )
    facts: list[list[Words]] = [
        ["", "w", "v", "c₁", "r₁", "c₂", "r₂", "x", "p", "g"],
        ["", *map(number, (w, v, c1, r1, c2, r2)), *(number(place, digits) for place in (x, p, g))],
    ]
    pulls = np.array([w * v, c1 * r1 * (p - x), c2 * r2 * (g - x)])
    working = tr("The three pulls add up: {sum}.", sum=" + ".join(term(pull, 4) for pull in pulls))
    found = blank("v", s.pulls[:, i, axis].sum(), tidy(pulls.sum(), pulls))
    return Question(prompt, working, plots, blanks=[found], facts=facts)


def position(
    s: Steering, i: int, to: Floats, rules: Rules, walls: Floats, digits: int, plots: dict[str, Plot]
) -> Question:
    x, (low, high) = shown(s.x[i], digits), shown(walls, digits)
    v, fastest = shown([s.pulls[:, i].sum(axis=0), rules.speed_limit * (walls[1] - walls[0])])
    prompt = tr("Where does the ringed particle move? On each axis its speed is cut to the limit, and a wall stops it.")
    facts: list[list[Words]] = [["", tr("Position"), tr("Velocity"), tr("Speed limit"), tr("Walls")]]
    facts += [
        [name, number(x[a], digits), number(v[a]), number(fastest[a]), vector((low[a], high[a]), digits)]
        for a, name in enumerate(AXES)
    ]
    step = np.clip(v, -fastest, fastest)
    working = f"{vector(x, digits)} + {vector(step)} = {vector(x + step, digits)}"
    blanks = list(map(blank, AXES, to, np.clip(x + step, low, high), x))
    return Question(prompt, working, plots, blanks=blanks, facts=facts)
