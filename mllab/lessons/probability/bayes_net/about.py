from mllab.arrays import Rng
from mllab.data.textbooks import RUSSELL
from mllab.lessonkit.about import About, Card, Exercise, Preset, Score
from mllab.lessonkit.parameters import Flag, Line, Name, Values
from mllab.lessonkit.settings import LessonSettings
from mllab.lessonkit.structures import Network
from mllab.lessonkit.telling import Pseudocode
from mllab.scene.frame import Panel
from mllab.text import tr

LAWN = "Cloudy: 0.5\nRain | Cloudy: 0.8, 0.2\nSprinkler | Cloudy: 0.1, 0.5\nWet | Rain, Sprinkler: 0.99, 0.9, 0.9, 0.05"
ALARM = """Burglary: 0.001
Earthquake: 0.002
Alarm | Burglary, Earthquake: 0.95, 0.94, 0.29, 0.001
John | Alarm: 0.9, 0.05
Mary | Alarm: 0.7, 0.01"""


class Settings(LessonSettings):
    query = Name("query", tr("Ask about"), tr("The variable whose probability is worked out."), "")
    evidence = Line(
        "evidence",
        tr("Observed"),
        tr("Such as Wet=T, Rain=F, taken in that order. A click on a variable's name in the picture observes it."),
        "Wet=T, Sprinkler=T",
        2000,
    )
    network = Network(
        "network",
        tr("Network"),
        tr(
            "A line for each of up to 10 variables: its name, | and its parents, a colon, and its chance of being true "
            "for each way they can be: TT, TF, FT, FF. In the picture, drag between two variables to add or remove an "
            "arrow."
        ),
        LAWN,
        shared=True,
        named_in=("evidence", "query"),
    )
    in_turn = Flag(
        "in_turn",
        tr("One at a time"),
        tr("Work the answer again after each observation, and not just after all."),
        True,
    )


class Code(Pseudocode):
    START = 0, tr("the joint is a product of the tables")
    OBSERVE = 0, tr("with each new observation")
    TERM = 1, tr("multiply out each world that fits")
    SUM = 1, tr("add them up, by the query's value")
    NORMALISE = 1, tr("divide by the total")


def _small(rng: Rng) -> Values:
    network = "A: {}\nB: {}\nC | A, B: {}, {}, {}, {}".format(*rng.integers(1, 10, 6) / 10)
    return {"network": network, "evidence": f"C={rng.choice(['T', 'F'])}", "query": "A"}


ABOUT = About(
    settings=Settings,
    rare=("in_turn",),
    pseudocode=Code.lines(),
    panels=(Panel("network", aspect="equal", height=2), Panel("terms", row=1, aspect="equal", leads=True)),
    presets=(
        Preset(
            "away",
            tr("Explaining away"),
            tr(
                "The alarm makes a burglary plausible. News of an earthquake then makes it unlikely again, though the "
                "two are independent."
            ),
            {"network": ALARM, "evidence": "Alarm=T, Earthquake=T", "query": "Burglary"},
        ),
        Preset(
            "twice",
            tr("One clue counted twice"),
            tr(
                "Copy only repeats Test, but the arrows say that they are independent clues. So belief leaps from "
                "15% to 77% on no news. A missing arrow is a claim."
            ),
            {
                "network": "Ill: 0.01\nTest | Ill: 0.9, 0.05\nCopy | Ill: 0.9, 0.05",
                "evidence": "Test=T, Copy=T",
                "query": "Ill",
            },
            fails=True,
        ),
        Preset(
            "book",
            tr("Russell and Norvig, figure 14.2: the alarm"),
            tr("Both neighbours call, and yet the chance of a burglary is only 0.284."),
            {"network": ALARM, "evidence": "John=T, Mary=T", "query": "Burglary"},
            book=RUSSELL,
        ),
    ),
    card=Card(
        idea=tr(
            "Each variable depends directly only on its parents, so a few small tables give the whole joint "
            "distribution."
        ),
        strengths=tr("One model answers any question, from causes to effects or back, whatever is left unobserved."),
        limits=tr("A missing arrow claims independence. Exact inference is NP-hard in general."),
        cost=tr("Enumeration takes O(n 2ʰ) for n variables, of which h are not observed."),
        origin=tr("Pearl (1985)."),
    ),
    scores=(Score("posterior", tr("Posterior")), Score("evidence", "P(e)")),
    takes="nothing",
    exercise=Exercise(("term", "normalise"), values=_small),
)
