from dataclasses import replace

from mllab.lessonkit import supervised
from mllab.lessonkit.about import About, Card, Exercise, Preset
from mllab.lessonkit.parameters import Choice, Flag, Integer, Positions
from mllab.lessonkit.settings import LessonSettings
from mllab.lessonkit.telling import Pseudocode
from mllab.lessonkit.trained import LIBRARY, LOSS, epochs_parameter, rate_parameter
from mllab.scene.frame import Panel
from mllab.text import tr

VECTORS, TRAINED = {"part": ("all", "vectors")}, {"part": ("all", "head")}
DRAG_IT = tr("Drag the tips of the arrows.")


class Settings(LessonSettings):
    part = Choice(
        "part",
        tr("Show"),
        tr("The whole lesson, or one part of it."),
        "all",
        {"all": tr("Everything"), "vectors": tr("One query"), "head": tr("A head learning")},
    )
    items = Integer("items", tr("Keys and values"), tr("How many items there are to attend to."), 4, 2, 6)
    scaled = Flag("scaled", tr("Divide by √d"), tr("This keeps scores small when vectors have many dimensions."), True)
    task = Choice(
        "task",
        tr("Task"),
        tr("What the head must do to a sequence of letters."),
        "reverse",
        {"reverse": tr("Reverse it"), "copy": tr("Copy it"), "rotate": tr("Rotate it")},
        when=TRAINED,
    )
    positions = Flag(
        "positions",
        tr("Keys know their place"),
        tr("Without this, a key depends only on its letter."),
        True,
        when=TRAINED,
    )
    rate = replace(rate_parameter(0.03, live=True), when=TRAINED)
    epochs = replace(epochs_parameter(24), when=TRAINED)
    query = Positions("query", tr("Query"), DRAG_IT, ((1.5, 1.0),))
    keys = Positions(
        "keys", tr("Keys"), DRAG_IT, ((2.0, 0.0), (0.5, 2.0), (-2.0, 1.0), (-0.5, -2.0), (2.0, -2.0), (-2.5, -1.0))
    )
    values = Positions(
        "values",
        tr("Values"),
        DRAG_IT,
        ((2.5, -1.0), (1.0, 2.5), (-2.0, 2.0), (-2.0, -2.0), (0.5, -2.5), (-3.0, 0.0)),
    )


class Code(Pseudocode):
    TAKE = 0, tr("take a query, keys and values")
    SCORE = 0, tr("score each key against the query")
    SCALE = 0, tr("divide by √d")
    SOFTMAX = 0, tr("softmax: scores become weights")
    SUM = 0, tr("add up the weighted values")
    LEARN = 0, tr("learn the vectors from examples")


ABOUT = About(
    settings=Settings,
    rare=("rate", "epochs"),
    pseudocode=Code.lines(),
    panels=(
        Panel(
            "keys",
            tr("Query and keys"),
            aspect="equal",
            height=1.6,
            leads=("vectors", "score", "scale", "softmax", "start", "epoch", "done"),
            needs=220,
        ),
        Panel("values", tr("Values"), aspect="equal", leads=("vectors", "sum"), needs=220),
        Panel(
            "table",
            tr("Scores and weights"),
            row=1,
            aspect="equal",
            width=1.7,
            leads=("score", "scale", "softmax", "sum", "start", "epoch", "done"),
            needs=200,
        ),
        Panel("chart", tr("Weights"), row=1),
    ),
    presets=(
        Preset(
            "long",
            tr("A long key steals attention"),
            tr(
                "Key 1 points exactly along the query, yet key 2 wins: a dot product rewards length as well as "
                "direction."
            ),
            {"part": "vectors", "keys": "0.75,0.5;3,-0.5;-2,1;-0.5,-2"},
            fails=True,
        ),
        Preset(
            "align",
            tr("Learning to look backwards"),
            tr(
                "No one says where to look. To reverse the letters, each query turns towards the key of the opposite "
                "place."
            ),
            {"part": "head", "items": 6},
        ),
        Preset(
            "orderless",
            tr("Attention has no sense of order"),
            tr("If keys say nothing of their place, a shuffled input looks the same, and reversing cannot be learnt."),
            {"part": "head", "positions": False},
            fails=True,
        ),
    ),
    card=Card(
        idea=tr(
            "A soft look-up: the query is matched with every key, and the values are blended by how well they match."
        ),
        strengths=tr("Any place can reach any other in one step, and all places are worked out at once."),
        limits=tr("Its cost grows with the square of the length, and it knows order only if it is told."),
        cost=tr("O(n²·d) for n places and d dimensions."),
        origin=tr("Bahdanau, Cho and Bengio (2015). Scaled dot products: Vaswani and others (2017)."),
    ),
    scores=(LOSS, supervised.SCORES[1]),
    takes="nothing",
    shared_source=LIBRARY,
    exercise=Exercise(values=lambda rng: {"query": (rng.integers(-25, 26, (1, 2)) / 10).tolist(), "epochs": 2}),
)
