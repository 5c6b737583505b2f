from dataclasses import replace

from mllab.data.builtin import TABLES
from mllab.data.generators import Recipe
from mllab.lessonkit import supervised
from mllab.lessonkit.about import About, Card, Preset, Score
from mllab.lessonkit.parameters import Flag
from mllab.lessonkit.settings import LessonSettings
from mllab.lessonkit.telling import Pseudocode
from mllab.lessons.classification.trees import choices
from mllab.scene.frame import PLANE, Panel
from mllab.text import tr


class Settings(LessonSettings):
    max_depth = replace(
        choices.MAX_DEPTH,
        help=tr("The depth of the tree that the rules come from."),
        default=5,
        low=1,
        high=8,
        slider=None,
    )
    min_leaf = choices.MIN_LEAF
    simplify = Flag("simplify", tr("Simplify"), tr("Drop the conditions and the rules that do not help."), True)
    confidence = choices.CONFIDENCE
    m_of_n = choices.M_OF_N


class Code(Pseudocode):
    GROW = 0, tr("grow a tree")
    EXTRACT = 0, tr("turn each path into a rule")
    SHORTEN = 0, tr("drop conditions that do not help")
    ORDER = 0, tr("order the rules; add a default")
    DROP = 0, tr("drop rules that do not help")
    ANSWER = 0, tr("answer by the first rule that fits")


ABOUT = About(
    settings=Settings,
    rare=("m_of_n",),
    pseudocode=Code.lines(),
    panels=(
        Panel(PLANE, height=3, tailored=True, leads=("start", "shorten", "order", "drop", "done"), needs=220),
        Panel("tree", tr("Tree"), width=1.1, height=3, tailored=True, leads=("start", "extract"), needs=260),
        Panel("rules", tr("Rules"), row=1, height=2, leads=("extract", "shorten", "order", "drop", "done")),
    ),
    presets=(
        Preset(
            "weather",
            tr("Rules from a table"),
            tr("A test near the root is in every rule below it, whether that rule needs it or not. Rules can shed it."),
            data=TABLES["weather"].make,
        ),
        Preset(
            "overlap",
            tr("A rule alone misleads"),
            tr(
                "In an ordered list, a late rule holds only where the earlier ones fail. Read alone, it can be badly "
                "wrong."
            ),
            {"max_depth": 4},
            Recipe("xor", 200).make,
            fails=True,
        ),
        *choices.REPLICATION,
    ),
    card=Card(
        idea=tr("Each path of a tree is an if-then rule. Rules can be simplified one by one, which branches cannot."),
        strengths=tr("Fewer and shorter statements than the tree, often as accurate."),
        limits=tr("Simplified rules overlap and leave gaps, so they need an order and a default."),
        cost=tr("O(r·c²·n) to shorten r rules of c conditions."),
        origin=tr("Quinlan (1987, 1993)."),
    ),
    scores=(Score("rules", tr("Rules")), Score("conditions", tr("Conditions")), *supervised.SCORES),
    data=Recipe("moons", 120, 0.4).make,
    max_rows=10_000,
    takes="table",
    shared_source=("mllab.maths.trees.pruning", *choices.SOURCE),
)
