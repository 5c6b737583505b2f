from mllab.data import textbooks
from mllab.data.generators import Recipe
from mllab.lessonkit import supervised
from mllab.lessonkit.about import About, Card, Preset, Score
from mllab.lessonkit.parameters import Choice, Flag, Integer, Number
from mllab.lessonkit.settings import LessonSettings
from mllab.lessonkit.telling import Pseudocode
from mllab.scene.frame import PLANE, Panel
from mllab.text import tr

PRICE = Number(
    "C",
    "C",
    tr("The price of each unit of slack. Large values give a narrow, strict margin."),
    1.0,
    1e-6,
    1e6,
    (0.01, 1000),
    log=True,
)


class Settings(LessonSettings):
    kernel = Choice(
        "kernel",
        tr("Kernel"),
        tr("The inner product that the machine uses."),
        "linear",
        {"linear": tr("Linear"), "polynomial": tr("Polynomial"), "rbf": "RBF", "sigmoid": "Sigmoid"},
    )
    C = PRICE
    primal = Flag(
        "primal", tr("Begin with the primal"), tr("Show the primal problem and the Lagrangian before the dual."), False
    )
    gamma = Number(
        "gamma",
        "γ",
        tr("The kernel's scale. Auto takes 1 / (attributes × variance)."),
        0.0,
        0,
        1e6,
        (0, 5),
        auto=True,
        when={"kernel": ("rbf", "polynomial", "sigmoid")},
    )
    degree = Integer("degree", tr("Degree"), tr("The highest power."), 3, 1, 8, when={"kernel": ("polynomial",)})
    coef0 = Number(
        "coef0",
        tr("Offset r"),
        tr("The constant inside the kernel."),
        1.0,
        -100,
        100,
        (-3, 3),
        when={"kernel": ("polynomial", "sigmoid")},
    )
    max_pairs = Integer(
        "max_pairs",
        tr("Most pairs"),
        tr("Stop after this many steps of SMO."),
        30_000,
        1,
        2_000_000,
        (10, 30_000),
        log=True,
    )


class Code(Pseudocode):
    PRIMAL = 0, tr("pose the primal, and its Lagrangian")
    START = 0, tr("set every multiplier α to 0")
    REPEAT = 0, tr("repeat")
    PAIR = 1, tr("optimise the worst pair of them")
    UNTIL = 0, tr("until the KKT conditions hold")
    VOTE = 0, tr("let each pair of classes vote")


ABOUT = About(
    settings=Settings,
    rare=("coef0", "max_pairs"),
    pseudocode=Code.lines(),
    panels=(
        Panel(PLANE, aspect="equal", height=3.2),
        Panel("dual", tr("Dual objective W"), row=1, width=1.2),
        Panel("gram", tr("Eigenvalues of the Gram matrix"), row=1),
    ),
    presets=(
        Preset(
            "primal",
            tr("From the primal to the dual"),
            tr("The primal asks for a wide margin and little slack. SMO raises the dual until the two values meet."),
            {"primal": True},
        ),
        Preset(
            "soft",
            tr("A soft margin"),
            tr("With a small C, slack is cheap: the margin widens and takes in many points, each a support vector."),
            {"C": 0.02},
            Recipe("moons", 100, 0.6).make,
        ),
        Preset(
            "rbf",
            tr("RBF, with three classes"),
            tr("The kernel lets the border curve. Each pair of classes gets a machine, and they vote."),
            {"kernel": "rbf", "C": 10},
            Recipe("rings", 180, 0.2, groups=3).make,
        ),
        Preset(
            "islands",
            tr("Too large a γ memorises"),
            tr(
                "Each point's influence is so narrow that nearly all become support vectors, and new points fall "
                "between them."
            ),
            {"kernel": "rbf", "gamma": 30, "holdout": 0.5},
            Recipe("moons", 160, 0.5).make,
            fails=True,
        ),
        Preset(
            "sigmoid",
            tr("Sigmoid is not Mercer"),
            tr(
                "Its Gram matrix has negative eigenvalues, so it is no inner product. The dual is not concave, and "
                "the fit is poor."
            ),
            {"kernel": "sigmoid", "gamma": 0.5, "coef0": -1},
            Recipe("moons", 100).make,
            fails=True,
        ),
        Preset(
            "li",
            tr("Li 7.1: the widest margin"),
            tr("A large C stands for the hard margin. Two of the three points are support vectors."),
            {"C": 1000},
            textbooks.THREE_POINTS,
            book=textbooks.LI,
        ),
    ),
    card=Card(
        idea=tr("Of all the borders that part two classes, take the one with the widest margin."),
        strengths=tr("One optimum, decided by a few points, and any shape of border through a kernel."),
        limits=tr("C and the kernel need tuning, it is slow on large data, and it gives no probabilities."),
        cost=tr("O(n) for each pair; between O(n²) and O(n³) in all."),
        origin=tr("Boser, Guyon and Vapnik (1992); Cortes and Vapnik (1995). SMO: Platt (1998)."),
    ),
    scores=(Score("support_vectors", tr("Support vectors")), Score("margin", tr("Margin")), *supervised.SCORES),
    data=Recipe("blobs", 60, 0.7, seed=3, groups=2).make,
    max_rows=10_000,
    takes="classes",
    shared_source=("mllab.maths.kernels",),
)
