from dataclasses import replace

from mllab.data.generators import Recipe
from mllab.lessonkit import supervised
from mllab.lessonkit.about import About, Card, Preset
from mllab.lessonkit.parameters import Flag, Number, Positions
from mllab.lessonkit.settings import LessonSettings
from mllab.lessonkit.telling import Pseudocode
from mllab.lessons.classification.svm.about import PRICE
from mllab.scene.frame import PLANE, Panel
from mllab.text import tr


class Settings(LessonSettings):
    turn = Number("turn", tr("Turn"), tr("Turns the lifted view, in degrees."), 0.0, -180, 180)
    C = replace(PRICE, default=100.0)
    centre = Flag("centre", tr("Centre the points"), tr("Measure each point from the mean, not from the origin."), True)
    pair = Positions("pair", tr("Two points"), tr("The points x and z. Drag them on the plane."), ())


class Code(Pseudocode):
    START = 0, tr("start with points on the plane")
    LIFT = 0, tr("lift each by the map φ")
    KERNEL = 0, tr("get inner products from the kernel")
    CUT = 0, tr("cut the lifted points with a plane")
    DROP = 0, tr("drop the cut back to the plane")


ABOUT = About(
    settings=Settings,
    rare=("centre",),
    pseudocode=Code.lines(),
    panels=(
        Panel(PLANE, aspect="equal"),
        Panel("lifted", tr("The lifted space"), width=1.6, aspect="equal", leads=True),
    ),
    presets=(
        Preset(
            "xor",
            tr("XOR needs one product"),
            tr("The sign of x₁x₂ alone tells the classes apart, and that product is one of the three new axes."),
            {"centre": False, "C": 1000},
            Recipe("xor", 160, 0.0).make,
        ),
        Preset(
            "moons",
            tr("The wrong map"),
            tr(
                "This map sends x and −x to the same place. Each moon is the other turned round, so no plane can "
                "part them."
            ),
            data=Recipe("moons", 160).make,
            fails=True,
        ),
    ),
    card=Card(
        idea=tr(
            "Classes that no line can part may be parted by a plane in more dimensions. A kernel works there without "
            "going there."
        ),
        strengths=tr("Any method that needs only inner products becomes non-linear, at almost no cost."),
        limits=tr("The map must suit the data, and the kernel is needed for every pair of points."),
        cost=tr("O(d) for each kernel value, however large the lifted space."),
        origin=tr("Aizerman, Braverman and Rozonoer (1964); Boser, Guyon and Vapnik (1992)."),
    ),
    scores=supervised.SCORES,
    data=Recipe("rings", 160).make,
    max_rows=3000,
    takes="classes",
    least_columns=2,
    by_column=True,
    shared_source=("mllab.lessons.classification.svm.algorithm",),
)
