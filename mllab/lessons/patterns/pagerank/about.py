from itertools import permutations

from mllab.arrays import Rng
from mllab.data.lists import written
from mllab.data.textbooks import LI
from mllab.lessonkit.about import About, Card, Exercise, Preset, Score
from mllab.lessonkit.parameters import Choice, Integer, Number, Values
from mllab.lessonkit.settings import LessonSettings
from mllab.lessonkit.structures import Edges
from mllab.lessonkit.telling import Pseudocode
from mllab.scene.frame import Panel
from mllab.text import tr


def _links(pairs: str) -> str:
    return written(pairs.split())


WEB = _links("AB AC BC CA DC DE EA EF FA FD")


class Settings(LessonSettings):
    damping = Number(
        "damping",
        tr("Damping d"),
        tr("The chance that the surfer follows a link, and does not jump to any page."),
        0.85,
        0,
        1,
    )
    edges = Edges(
        "edges",
        tr("Links"),
        tr("A link on each line: from, to. In the picture, drag between two nodes to add or remove one."),
        WEB,
        shared=True,
    )
    dead_ends = Choice(
        "dead_ends",
        tr("Dead ends"),
        tr("What becomes of the rank of a page with no link out."),
        "spread",
        {"spread": tr("Share it out"), "leak": tr("Lose it")},
    )
    iterations = Integer(
        "iterations", tr("Iterations"), tr("It stops here if the ranks have not settled."), 500, 1, 5000, (1, 500)
    )


class Code(Pseudocode):
    START = 0, tr("give every page rank 1/n")
    SPLIT = 0, tr("split each page among its links")
    REPEAT = 0, tr("repeat")
    NODE = 1, tr("add up what flows into a page")
    ROUND = 1, tr("take all the new ranks at once")
    STOP = 0, tr("until the ranks settle")


def _small(rng: Rng) -> Values:
    links = rng.permutation(list(permutations("ABCD", 2)))[:7].tolist()
    return {"edges": written(sorted(links)), "damping": rng.choice([0.8, 0.85, 0.9]), "iterations": 3}


ABOUT = About(
    settings=Settings,
    rare=("iterations",),
    pseudocode=Code.lines(),
    panels=(
        Panel("graph", aspect="equal", width=1.6, height=3),
        Panel("matrix", tr("M: from a column to a row"), aspect="equal", height=3, leads=True),
        Panel("change", tr("Change in the ranks"), row=1),
    ),
    presets=(
        Preset(
            "trap",
            tr("A trap takes all"),
            tr("With d = 1 the surfer never leaves E, which links only to itself. Lower d, and the others come back."),
            {"edges": _links("AB AC BC CA CD DA DE EE"), "damping": 1},
            fails=True,
        ),
        Preset(
            "leak",
            tr("A dead end drains it"),
            tr("E has no link out, so what reaches it is lost and every rank goes to 0. Sharing it out is the cure."),
            {"edges": _links("AB AC BC CA CD DA DE"), "damping": 1, "dead_ends": "leak"},
            fails=True,
        ),
        Preset(
            "farm",
            tr("A link farm cheats"),
            tr("No honest page links to S. But its four puppets do, and it links back to them, so it comes first."),
            {"edges": _links("AB AC BC CA DC SW SX SY SZ WS XS YS ZS")},
            fails=True,
        ),
        Preset(
            "book",
            tr("Li, example 21.2: four pages"),
            tr("C links only to itself. With d = 0.8 it gets 95/148 of the rank, and not all of it."),
            {"edges": _links("AB AC AD BA BD CC DB DC"), "damping": 0.8},
            book=LI,
        ),
    ),
    card=Card(
        idea=tr(
            "A page matters if pages that matter link to it. Its rank is the time that a random surfer spends there."
        ),
        strengths=tr("It needs only the links. With damping there is one answer, and any start leads to it."),
        limits=tr("It knows nothing of what a page says, favours old pages, and can be cheated by link farms."),
        cost=tr("O(n + m) an iteration for n pages and m links. The error shrinks at least by the factor d each time."),
        origin=tr("Page, Brin, Motwani and Winograd (1998)."),
    ),
    scores=(Score("total", tr("Total rank")), Score("change", tr("Change"))),
    takes="nothing",
    exercise=Exercise(("node", "round"), values=_small),
)
