from dataclasses import replace

import numpy as np

from mllab.data import textbooks
from mllab.data.dataset import Dataset
from mllab.data.generators import Recipe
from mllab.lessonkit import drills, supervised
from mllab.lessonkit.about import About, Card, Exercise, Preset, Score
from mllab.lessonkit.parameters import AUTO, Choice, Integer, TypedPositions
from mllab.lessonkit.settings import LessonSettings
from mllab.lessonkit.telling import Pseudocode
from mllab.lessonkit.trained import epochs_parameter, rate_parameter
from mllab.scene.frame import PLANE, Panel
from mllab.text import tr

SINGLE = {"network": ("single",)}


def separable() -> Dataset:
    xy = np.round(np.random.default_rng(2).uniform((-4, -3.5), (4, 3.5), (46, 2)), 1)
    side = xy @ (0.8, 0.6) - 0.7
    return Dataset.of_points(tr("Separable"), xy[np.abs(side) > 0.3], (side > 0)[np.abs(side) > 0.3].astype(int))


class Settings(LessonSettings):
    network = Choice(
        "network",
        tr("Network"),
        tr("One unit learns a line. Hidden units are placed, not trained, to show what they can express."),
        "single",
        {"single": tr("One unit"), "convex": tr("One hidden layer"), "any": tr("Two hidden layers")},
    )
    activation = Choice(
        "activation",
        tr("Activation"),
        tr("Step gives 0 or 1, and sign gives −1 or 1."),
        "step",
        {"step": tr("Step function"), "sign": tr("Sign function")},
        when=SINGLE,
    )
    rate = replace(rate_parameter(0.5, (0.01, 2), live=True), when=SINGLE)
    epochs = replace(epochs_parameter(30), when=SINGLE)
    order = Choice(
        "order",
        tr("Order"),
        tr("The order in which the points are visited in each epoch."),
        "shuffled",
        {"shuffled": tr("Shuffled"), "file": tr("As in the table")},
        when=SINGLE,
    )
    start = TypedPositions(
        "start",
        tr("Start"),
        tr("The first weights, with the bias last: w1,w2,b. Empty draws them at random."),
        (),
        when=SINGLE,
    )
    border = Choice(
        "border",
        tr("A sum of 0"),
        tr("Books that write y(w·x + b) ≤ 0 count it as a mistake. Auto does so for a typed start with labels ±1."),
        "auto",
        {"auto": AUTO, "off": tr("Does not fire"), "mistake": tr("Is a mistake")},
        when=SINGLE,
    )
    regions = Integer(
        "regions", tr("Regions"), tr("The most convex regions for one class."), 8, 1, 20, when={"network": ("any",)}
    )


class Code(Pseudocode):
    START = 0, tr("start with any weights")
    REPEAT = 0, tr("repeat until no point is wrong")
    FIND = 1, tr("find a point with a wrong output")
    TURN = 1, tr("turn w towards it, or away")
    HIDDEN = 0, tr("or, with hidden units")
    SIDE = 1, tr("place one for each side")
    JOIN = 1, tr("AND the sides, OR the regions")


ABOUT = About(
    settings=Settings,
    rare=("order", "start", "border"),
    pseudocode=Code.lines(),
    panels=(
        Panel(PLANE, aspect="equal", height=3.2, width=1.5),
        Panel("network", tr("Network"), aspect="equal", leads=True),
        Panel("accuracy", tr("Accuracy"), row=1),
    ),
    presets=(
        Preset(
            "xor",
            tr("XOR never settles"),
            tr("No line parts these classes, so each correction causes another mistake, for ever."),
            data=Recipe("xor", 40, 0.0).make,
            fails=True,
        ),
        Preset(
            "convex",
            tr("Fence a convex region"),
            tr("Each hidden unit is one side of a fence. The output fires only when they all do."),
            {"network": "convex"},
            Recipe("rings", 160).make,
        ),
        Preset(
            "moon",
            tr("A moon is not convex"),
            tr("An AND of half-planes is always convex, so it cannot follow the hollow of a moon."),
            {"network": "convex"},
            Recipe("moons", 160, 0.2).make,
            fails=True,
        ),
        Preset(
            "any",
            tr("Two layers, any shape"),
            tr("Any shape is a union of convex pieces: AND units make the pieces, and an OR unit joins them."),
            {"network": "any"},
            Recipe("moons", 160, 0.2).make,
        ),
        Preset(
            "li",
            tr("Li 2.1: three points"),
            tr("From zero weights, with η = 1, each mistake adds y·x to w and y to b."),
            {"start": "0,0,0", "order": "file", "rate": 1},
            textbooks.THREE_POINTS,
            book=textbooks.LI,
        ),
    ),
    card=Card(
        idea=tr(
            "A unit fires when its weighted sum is positive. Each mistake turns the weights towards the right answer."
        ),
        strengths=tr("If a line can part the classes, it finds one after a bounded number of mistakes."),
        limits=tr(
            "Otherwise it never settles. It stops at any line that works, and its rule cannot train hidden units."
        ),
        cost=tr("O(n·d) an epoch, and at most (R/γ)² mistakes for radius R and margin γ."),
        origin=tr("Rosenblatt (1958). Its limits: Minsky and Papert (1969). Regions: Lippmann (1987)."),
    ),
    scores=(Score("updates", tr("Updates")), Score("units", tr("Hidden units")), *supervised.SCORES),
    data=separable,
    max_rows=2000,
    takes="classes",
    exercise=Exercise(
        ("update", "mistake"),
        lambda rng: drills.two_classes(rng, 6, 0, 5),
        performed=Exercise(
            data=lambda rng: drills.well_parted(rng, 6),
            values=lambda rng: {
                "start": f"{rng.integers(-2, 0)},0,{rng.integers(-1, 2)}",
                "order": "file",
                "rate": 1,
            },
        ),
    ),
)
