from mllab.data.generators import Recipe
from mllab.lessonkit.about import About, Card, Preset, Score
from mllab.lessonkit.parameters import Choice, Flag, Integer
from mllab.lessonkit.settings import LessonSettings
from mllab.lessonkit.telling import Pseudocode
from mllab.lessons.clustering.common import SCORES
from mllab.scene.frame import PLANE, Panel
from mllab.text import tr

MODES = {"batch": tr("Batch (Hadoop)"), "cached": tr("Cached (Spark)"), "streaming": tr("Streaming (Storm)")}


class Settings(LessonSettings):
    mode = Choice(
        "mode",
        tr("Style"),
        tr("Read the points anew each round, keep them in memory, or see each only once."),
        "batch",
        MODES,
    )
    machines = Integer("machines", tr("Machines"), tr("How many simulated machines share the points."), 3, 1, 6)
    k = Integer("k", tr("Clusters k"), tr("How many clusters to find."), 4, 1, 100, (1, 12))
    combine = Flag("combine", tr("Combine before sending"), tr("Each machine adds up its own records first."), True)
    fail = Flag("fail", tr("One task fails"), tr("The last machine loses its map task in round 2."), True)
    max_rounds = Integer(
        "max_rounds",
        tr("Most rounds"),
        tr("Stop after this many rounds."),
        100,
        1,
        300,
        (1, 100),
        when={"mode": ("batch", "cached")},
    )


class Code(Pseudocode):
    DEAL = 0, tr("deal the points to the machines")
    REPEAT = 0, tr("repeat")
    MAP = 1, tr("map: point → (centre, point)")
    COMBINE = 1, tr("combine: add up on each machine")
    SHUFFLE = 1, tr("shuffle: gather equal keys")
    REDUCE = 1, tr("reduce: sum ÷ count")
    UNTIL = 0, tr("until no centre moves, or data ends")


ABOUT = About(
    settings=Settings,
    rare=("max_rounds",),
    pseudocode=Code.lines(),
    panels=(
        Panel(PLANE, aspect="equal"),
        Panel("traffic", tr("Numbers moved so far")),
        Panel("machines", tr("Simulated machines"), row=1, leads=True),
    ),
    presets=(
        Preset(
            "no-combiner",
            tr("Without a combiner"),
            tr("Every point crosses the network in every round. The answer is the same, for far more traffic."),
            {"combine": False},
        ),
        Preset(
            "cached",
            tr("Keep the points in memory"),
            tr("After the first round, only centres and sums move."),
            {"mode": "cached"},
        ),
        Preset(
            "streaming",
            tr("A stream cannot look back"),
            tr(
                "Each point is seen once. Those given to the wrong centre early on stay in its mean, so the error "
                "ends higher."
            ),
            {"mode": "streaming", "k": 6},
            Recipe("moons", 320).make,
            seed=6,
            fails=True,
        ),
    ),
    card=Card(
        idea=tr(
            "Write the work as a map over each record and a reduction for each key. The system spreads both over "
            "machines, and repeats what fails."
        ),
        strengths=tr("It scales to data that no one machine holds, and survives broken machines."),
        limits=tr(
            "Moving data costs more than computing. This is a simulation on one computer, which counts numbers, not "
            "time."
        ),
        cost=tr("O(n·k·d/m) a round, on each of m machines."),
        origin=tr("Dean and Ghemawat (2004). Spark: Zaharia and others (2010). Storm: Marz (2011)."),
    ),
    scores=(Score("traffic", tr("Numbers moved")), *SCORES),
    data=Recipe("blobs", 320).make,
    max_rows=200_000,
    seed=1,
)
