from mllab.arrays import Rng
from mllab.data.lists import written
from mllab.data.textbooks import HAN
from mllab.lessonkit.about import About, Card, Exercise, Preset, Score
from mllab.lessonkit.parameters import NONE, Baskets, Integer, Number, Values
from mllab.lessonkit.settings import LessonSettings
from mllab.lessonkit.telling import Pseudocode
from mllab.scene.frame import Panel
from mllab.text import tr

SHOP = """bread, jam, milk
bread, jam
eggs, milk
bread, jam, milk, tea
bread, eggs, milk
eggs, tea
bread, jam, milk
eggs, milk, rice
bread, eggs, jam, rice
bread, eggs"""


class Settings(LessonSettings):
    support = Number(
        "support",
        tr("Min. support"),
        tr("A frequent itemset is in at least this share of the baskets."),
        0.3,
        0,
        1,
        (0.05, 1),
    )
    confidence = Number(
        "confidence", tr("Min. confidence"), tr("A rule is kept if it holds at least this often."), 0.7, 0, 1
    )
    baskets = Baskets(
        "baskets",
        tr("Baskets"),
        tr("One basket on each line, with commas between its items. Up to 5,000 different items."),
        SHOP,
    )
    largest = Integer(
        "largest", tr("Size limit"), tr("The search stops at itemsets of this many items."), 0, 0, 20, (0, 6), zero=NONE
    )


class Code(Pseudocode):
    START = 0, tr("every item is a candidate")
    REPEAT = 0, tr("while there are candidates")
    COUNT = 1, tr("count each in the baskets")
    KEEP = 1, tr("keep the frequent ones")
    JOIN = 1, tr("join them into larger sets")
    PRUNE = 1, tr("prune any with a rare subset")
    RULE = 0, tr("split each frequent set into rules")
    DONE = 0, tr("keep the confident rules")


def _small(rng: Rng) -> Values:
    baskets = [sorted(rng.choice(list("ABCD"), rng.integers(2, 4), replace=False)) for _ in range(rng.integers(6, 10))]
    return {"baskets": written(baskets), "support": 0.3}


ABOUT = About(
    settings=Settings,
    rare=("largest",),
    pseudocode=Code.lines(),
    panels=(Panel("lattice", aspect="equal", height=1.9), Panel("baskets", row=1, aspect="equal", leads=True)),
    presets=(
        Preset(
            "tea",
            tr("Confidence misleads"),
            tr(
                "75% of those who buy tea buy coffee, so the rule is kept. But 80% of everybody does: tea makes coffee "
                "less likely, and only the lift, below 1, shows it."
            ),
            {"baskets": "\n".join(["coffee, tea"] * 3 + ["tea"] + ["coffee"] * 13 + ["water"] * 3), "support": 0.15},
            fails=True,
        ),
        Preset(
            "low",
            tr("Low support, a flood of rules"),
            tr("One basket is now enough. Ten baskets give dozens of rules, and most rest on a single shopper."),
            {"support": 0.1},
            fails=True,
        ),
        Preset(
            "book",
            tr("Han, example 6.3: nine transactions"),
            tr("A count of 2 is enough. Pruning leaves two of the six triples, and both are frequent."),
            {
                "baskets": "I1, I2, I5\nI2, I4\nI2, I3\nI1, I2, I4\nI1, I3\nI2, I3\nI1, I3\nI1, I2, I3, I5\nI1, I2, I3",
                "support": 0.22,
            },
            book=HAN,
        ),
    ),
    card=Card(
        idea=tr(
            "Every subset of a frequent itemset is frequent, so large candidates are built only from small winners."
        ),
        strengths=tr("It finds every frequent itemset and counts few of the others. Its rules are easy to read."),
        limits=tr("Low support makes the candidates explode. A confident rule may show no link, let alone a cause."),
        cost=tr("A pass over the baskets for each size, and up to 2ᵈ itemsets of d items. It stops at 100,000."),
        origin=tr("Agrawal and Srikant (1994)."),
    ),
    scores=(Score("itemsets", tr("Frequent")), Score("rules", tr("Rules"))),
    takes="nothing",
    exercise=Exercise(("rule", "count"), values=_small),
)
