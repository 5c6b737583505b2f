"""The parameters that pose a grid world."""

from mllab.arrays import Rng
from mllab.lessonkit.parameters import Number, Values
from mllab.lessonkit.structures import World
from mllab.text import tr

FOUR_BY_THREE: Values = {"grid": ".,.,.,1;.,#,.,-1;.,.,.,.", "discount": 1, "slip": 0.2, "step_reward": -0.04}


def grid(default: str) -> World:
    meaning = tr(
        "Rows of cells: . is floor, # a wall, S the start, and a number an exit with that reward. Or pick a brush "
        "under the picture, and paint."
    )
    blank = World("grid", tr("Grid"), meaning, (), (1, 1), (10, 12))
    return World("grid", blank.label, meaning, blank.check(default), blank.least, blank.most, shared=True)


DISCOUNT = Number(
    "discount", tr("Discount γ"), tr("What a reward is worth if it comes one move later."), 0.9, 0, 1, shared=True
)
STEP_REWARD = Number(
    "step_reward",
    tr("Step reward"),
    tr("What every move earns. Below 0, it is a cost."),
    -0.04,
    -100,
    100,
    (-2, 0),
    shared=True,
)


def slip(default: float) -> Number:
    return Number(
        "slip", tr("Slip"), tr("The chance of going sideways, half to each side."), default, 0, 0.9, shared=True
    )


def small_world(rng: Rng) -> Values:
    cells = rng.permutation([".", ".", ".", ".", str(rng.integers(2, 10)), str(-rng.integers(1, 6))]).reshape(2, 3)
    return {"grid": cells.tolist(), "step_reward": -rng.integers(1, 5) / 10}
