"""What every search over a landscape declares."""

from mllab.data.dataset import Dataset
from mllab.data.generators import Recipe
from mllab.lessonkit.about import Score
from mllab.lessonkit.parameters import Choice, Line, Number
from mllab.lessonkit.settings import LessonSettings
from mllab.scene.frame import Panel
from mllab.text import Words, tr

OBJECTIVES: dict[str, Words] = {
    "sphere": tr("Sphere"),
    "valley": tr("Narrow valley"),
    "rosenbrock": "Rosenbrock",
    "rastrigin": "Rastrigin",
    "ackley": "Ackley",
    "himmelblau": "Himmelblau",
    "formula": tr("Typed formula"),
    "painted": tr("Painted"),
}
PAINTED = {"objective": "painted"}
MAX_ROWS = 100_000
SCORES = (Score("best", tr("Best")), Score("mean", tr("Mean")), Score("evaluations", tr("Evaluations")))
PROGRESS = Panel("progress", tr("Value"), row=1, width=1.3)


def first_painting() -> Dataset:
    return Dataset.of_points(tr("Painted"), Recipe("densities", 150, 0.5).make().xy * 0.7)


def objective_choice(usual: str) -> Choice:
    about = tr("The function to minimise. Draw on the map to paint your own: each point digs a little.")
    return Choice("objective", tr("Objective"), about, usual, OBJECTIVES, refits=True, shared=True)


class LandscapeSettings(LessonSettings):
    objective = objective_choice("rastrigin")
    formula = Line(
        "formula",
        tr("f(x, y) ="),
        tr("Arithmetic in x and y, with pi, e and functions such as sin, exp, sqrt and abs."),
        "(x^2 + y^2)/4 + 2 sin(2x) cos(y)",
        when={"objective": ("formula",)},
        shared=True,
        implies={"objective": "formula"},
    )
    span = Number(
        "span",
        tr("Range ±"),
        tr("x and y run from minus this to plus this."),
        5.0,
        1e-6,
        1e6,
        (1, 100),
        log=True,
        when={"objective": ("formula",)},
        shared=True,
        refits=True,
    )
