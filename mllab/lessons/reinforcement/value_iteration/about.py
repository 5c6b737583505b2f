from mllab.data.textbooks import RUSSELL
from mllab.lessonkit.about import About, Card, Exercise, Preset, Score
from mllab.lessonkit.parameters import Choice, Integer
from mllab.lessonkit.settings import LessonSettings
from mllab.lessonkit.telling import Pseudocode
from mllab.lessons.reinforcement import choices
from mllab.scene.frame import Panel
from mllab.text import tr


class Settings(LessonSettings):
    method = Choice(
        "method",
        tr("Method"),
        tr("Improve the values a little at a time, or solve for a policy's values and then improve the policy."),
        "value",
        {"value": tr("Value iteration"), "policy": tr("Policy iteration")},
    )
    discount = choices.DISCOUNT
    slip = choices.slip(0.2)
    step_reward = choices.STEP_REWARD
    grid = choices.grid(".,.,.,.,1;.,#,#,.,-1;.,.,.,.,.;.,.,#,.,.")
    iterations = Integer(
        "iterations", tr("Iterations"), tr("It stops here if the values have not settled."), 2000, 1, 20_000, (1, 100)
    )


class Code(Pseudocode):
    START = 0, tr("exits have their rewards, the rest 0")
    REPEAT = 0, tr("repeat")
    BACKUP = 1, tr("each cell takes its best move's value")
    EVALUATE = 1, tr("or: solve for the arrows' values,")
    IMPROVE = 2, tr("and turn each to its best move")
    STOP = 0, tr("until nothing changes")


ABOUT = About(
    settings=Settings,
    rare=("iterations",),
    pseudocode=Code.lines(),
    panels=(Panel("world", aspect="equal", height=3.2, tailored=True), Panel("change", tr("Largest change"), row=1)),
    presets=(
        Preset(
            "policy",
            tr("Policy iteration"),
            tr(
                "It solves for the values of the arrows as they stand, then turns them. A few rounds reach the same "
                "answer."
            ),
            {"method": "policy"},
        ),
        Preset(
            "costly",
            tr("A bad reward misleads"),
            tr(
                "Each move costs more than the pit does, so from beside it the best plan is to jump in. The agent "
                "does what is rewarded, not what was meant."
            ),
            {"step_reward": -2, "discount": 1},
            fails=True,
        ),
        Preset(
            "book",
            tr("Russell and Norvig, figure 17.3: the 4×3 world"),
            tr("From the third cell of the bottom row, the long way round is better than the way past the pit."),
            choices.FOUR_BY_THREE,
            book=RUSSELL,
        ),
    ),
    card=Card(
        idea=tr("A cell is worth the reward of one move, plus the discounted worth of where its best move leads."),
        strengths=tr(
            "It finds the best move from every cell, allowing for chance, and with a discount always converges."
        ),
        limits=tr("It must be told the rewards and the chances, and it visits every state in every round."),
        cost=tr("O(s a) a round for s cells and a moves here. Policy iteration takes fewer rounds, each O(s³)."),
        origin=tr("Bellman (1957), and Howard (1960)."),
    ),
    scores=(Score("change", tr("Largest change")), Score("turned", tr("Arrows turned"))),
    takes="nothing",
    shared_source=("mllab.maths.worlds",),
    exercise=Exercise(("backup",), values=choices.small_world),
)
