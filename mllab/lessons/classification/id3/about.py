from mllab.data import textbooks
from mllab.data.builtin import TABLES
from mllab.data.generators import Recipe
from mllab.lessonkit import drills
from mllab.lessonkit.about import About, Card, Exercise, Preset
from mllab.lessonkit.parameters import Choice, Integer
from mllab.lessonkit.settings import LessonSettings
from mllab.lessonkit.telling import Pseudocode
from mllab.lessons.classification.trees import choices
from mllab.text import tr


class Settings(LessonSettings):
    measure = Choice(
        "measure",
        tr("Measure"),
        tr("How attributes are compared."),
        "gain",
        {"gain": tr("Information gain"), "mantaras": tr("Mántaras distance")},
    )
    bins = Integer(
        "bins",
        tr("Bins"),
        tr("Each numeric column is cut into this many intervals of equal width."),
        3,
        2,
        30,
        (2, 10),
    )


class Code(Pseudocode):
    START, EACH, LEAF = choices.START, choices.EACH, choices.LEAF
    CHOOSE = 1, tr("find the most informative attribute")
    SPLIT, ANSWER = choices.SPLIT, choices.ANSWER


ABOUT = About(
    settings=Settings,
    pseudocode=Code.lines(),
    panels=choices.PANELS,
    presets=(
        Preset(
            "id",
            tr("An id column fools it"),
            tr(
                "The day's name puts every row in a pure branch, so its gain is the highest possible. It predicts "
                "nothing new."
            ),
            data=choices.weather_with_days,
            fails=True,
        ),
        Preset(
            "bins",
            tr("Numbers must be binned"),
            tr(
                "The bins are fixed before any class is seen, so their borders miss the real one. C4.5 searches for "
                "thresholds."
            ),
            {"bins": 4},
            Recipe("diagonal", 200, 0.0).make,
            fails=True,
        ),
        Preset(
            "zhou",
            tr("Zhou 4.2: information gain"),
            tr(
                "Of the six attributes, 纹理 (texture) gains most. One branch gets no melon, and answers as its parent."
            ),
            data=textbooks.WATERMELON_2,
            book=textbooks.ZHOU,
        ),
        Preset(
            "han",
            tr("Han 8.1: who buys a computer"),
            tr("Age gains most. Its middle branch is pure, and the other two need one more question each."),
            {},
            textbooks.COMPUTER_BUYERS,
            book=textbooks.HAN,
        ),
        Preset(
            "li",
            tr("Li 5.3: loan applications"),
            tr("Owning a house gains most. For the rest, having a job settles it."),
            {},
            textbooks.LOANS,
            book=textbooks.LI,
        ),
    ),
    card=Card(
        idea=tr("Split on the attribute that removes most uncertainty about the class, with a branch for each value."),
        strengths=tr("Short, readable trees from nominal data, with arithmetic that can be done by hand."),
        limits=tr("It favours attributes with many values, needs numbers binned, and never prunes."),
        cost=tr("O(d·n) for each level of the tree."),
        origin=tr("Quinlan (1986). The distance measure: López de Mántaras (1991)."),
    ),
    scores=choices.SCORES,
    data=TABLES["weather"].make,
    max_rows=50_000,
    takes="table",
    shared_source=choices.SOURCE,
    exercise=Exercise(
        ("search", "start"),
        lambda rng: drills.nominal_table(rng, int(rng.integers(7, 11))),
        pictured=False,
        performed=Exercise(data=lambda rng: drills.nominal_table(rng, 8), values=lambda rng: {}),
    ),
)
