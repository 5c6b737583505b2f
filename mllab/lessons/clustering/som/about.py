from mllab.data.generators import Recipe
from mllab.lessonkit import drills
from mllab.lessonkit.about import About, Card, Exercise, Preset, Score
from mllab.lessonkit.metric_choice import EXPONENT, METRIC
from mllab.lessonkit.parameters import NONE, Choice, Integer, Number
from mllab.lessonkit.settings import LessonSettings
from mllab.lessonkit.telling import Pseudocode
from mllab.lessons.clustering.common import CLUSTERS, SCORES
from mllab.scene.frame import PLANE, Panel
from mllab.text import percent, tr

_GRID, _LINE = {"shape": ("grid",)}, {"shape": ("chain", "ring")}
_SQUARE = Recipe("uniform", 800, 0.0).make


class Settings(LessonSettings):
    shape = Choice(
        "shape",
        tr("Map"),
        tr("How the units are joined."),
        "grid",
        {"grid": tr("Grid"), "chain": tr("Chain"), "ring": tr("Ring")},
    )
    rows = Integer("rows", tr("Rows"), tr("The height of the grid."), 8, 2, 30, (2, 20), when=_GRID)
    columns = Integer("columns", tr("Columns"), tr("The width of the grid."), 10, 2, 30, (2, 20), when=_GRID)
    units = Integer("units", tr("Units"), tr("The length of the chain or ring."), 60, 3, 500, (3, 200), when=_LINE)
    rate = Number(
        "rate",
        tr("Learning rate"),
        tr("How far the winner moves at first. It falls to 2% of this."),
        0.5,
        0.01,
        1,
        live=True,
    )
    radius = Number(
        "radius",
        tr("Neighbourhood"),
        tr("The first radius σ, as a share of the map's longer side. It shrinks to half a unit."),
        0.35,
        0.01,
        1,
        live=True,
    )
    inhibition = Number(
        "inhibition",
        tr("Inhibition λ"),
        tr(
            "Lateral inhibition: the winner pushes units beyond σ/√λ away. 0 is a Gaussian, and 1 the full Mexican hat."
        ),
        0.0,
        0,
        1,
        zero=NONE,
    )
    iterations = Integer(
        "iterations",
        tr("Iterations"),
        tr("How many points are shown to the map."),
        3000,
        1,
        200_000,
        (100, 20_000),
        log=True,
    )
    metric, r = METRIC, EXPONENT


class Code(Pseudocode):
    PLACE = 0, tr("place the units at random")
    REPEAT = 0, tr("repeat, as η and σ shrink")
    COMPETE = 1, tr("pick a point; the nearest unit wins")
    ADAPT = 1, tr("pull the winner and its neighbours")
    LABEL = 0, tr("give each point to its winner")


ABOUT = About(
    settings=Settings,
    rare=("iterations", "metric", "r"),
    pseudocode=Code.lines(),
    panels=(
        Panel(PLANE, aspect="equal", height=7),
        Panel("map", tr("U-matrix: blue is far apart"), row=1, height=3, leads=("done",)),
        Panel("hat", tr("Neighbourhood h"), row=1, leads=("compete", "adapt")),
        Panel("errors", tr("Errors"), row=1, width=1.7),
    ),
    presets=(
        Preset(
            "square",
            tr("The grid fills a square"),
            tr("A wide neighbourhood first puts the units in order; a narrow one then spreads them over the data."),
            {"rows": 10},
            _SQUARE,
        ),
        Preset(
            "chain",
            tr("A chain folds to fit"),
            tr("A map of one dimension must fold to cover two, so some points that are close end up far apart on it."),
            {"shape": "chain", "units": 100, "iterations": 8000},
            _SQUARE,
        ),
        Preset(
            "tangle",
            tr("Too narrow: it stays tangled"),
            tr(
                "With a narrow neighbourhood from the start, distant units never agree on an order. The points are "
                "well covered, but the map is knotted: see the topographic error."
            ),
            {"rows": 10, "radius": 0.08},
            _SQUARE,
            fails=True,
        ),
        Preset(
            "hat",
            tr("The Mexican hat"),
            tr(
                "As in the cortex, the winner excites its near neighbours and inhibits those farther off. The push "
                "spreads the map out sooner."
            ),
            {"shape": "chain", "units": 40, "inhibition": 0.4},
            _SQUARE,
        ),
        Preset(
            "burst",
            tr("Too much inhibition"),
            tr(
                "On a grid, more units are far than near. With the full hat the push outweighs the pull, and the map "
                "bursts."
            ),
            {"rows": 10, "inhibition": 1, "radius": 0.2},
            _SQUARE,
            fails=True,
        ),
    ),
    card=Card(
        idea=tr("A net of units spreads over the data. Neighbours on the net learn together, so it becomes a map."),
        strengths=tr("It shows data of many dimensions on a flat map, and the U-matrix reveals clusters."),
        limits=tr("It can twist, its size and schedule need choosing, and some units fall between clusters."),
        cost=tr("O(m·d) an iteration, for m units in d dimensions."),
        origin=tr("Kohonen (1982). U-matrix: Ultsch and Siemon (1990)."),
    ),
    scores=(
        Score("quantisation_error", tr("Quantisation error")),
        Score("topographic_error", tr("Topographic error"), percent),
        CLUSTERS,
        *SCORES,
    ),
    data=Recipe("blobs", 480, 0.45).make,
    max_rows=50_000,
    exercise=Exercise(
        ("compete", "adapt"),
        lambda rng: drills.scattered(rng, 6),
        lambda rng: {"shape": "chain", "units": 4, "iterations": 1000},
    ),
)
