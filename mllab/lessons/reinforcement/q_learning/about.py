from mllab.data.textbooks import SUTTON
from mllab.lessonkit.about import About, Card, Exercise, Preset, Score
from mllab.lessonkit.parameters import Choice, Flag, Integer, Number
from mllab.lessonkit.settings import LessonSettings
from mllab.lessonkit.telling import Pseudocode
from mllab.lessons.reinforcement import choices
from mllab.scene.frame import Panel
from mllab.text import percent, tr

CLIFF = ";".join([",".join("." * 12)] * 3 + ["S," + "-100," * 10 + "0"])


class Settings(LessonSettings):
    exploration = Number(
        "exploration", tr("Exploration ε"), tr("The chance of a random move, in place of the best so far."), 0.3, 0, 1
    )
    rate = Number("rate", tr("Learning rate"), tr("How far an estimate moves towards each new target."), 0.5, 0.01, 1)
    episodes = Integer(
        "episodes",
        tr("Episodes"),
        tr("How many walks it learns from. Auto takes more where moves slip."),
        0,
        0,
        100_000,
        (1, 10_000),
        log=True,
        auto=True,
    )
    sarsa = Flag(
        "sarsa", tr("SARSA beside it"), tr("A second agent learns from the move that it really makes next."), False
    )
    grid = choices.grid(".,.,.,1;.,#,.,-1;S,.,.,.")
    discount = choices.DISCOUNT
    slip = choices.slip(0.0)
    step_reward = choices.STEP_REWARD
    schedule = Choice(
        "schedule",
        tr("The rate is"),
        tr("A falling rate averages out luck. Auto lets it fall where moves slip."),
        "auto",
        {"auto": tr("auto"), "constant": tr("Constant"), "falling": tr("Falling")},
    )


class Code(Pseudocode):
    START = 0, tr("every Q(s, a) starts at 0")
    REPEAT = 0, tr("for each episode")
    MOVE = 1, tr("move, ε-greedily, and update Q")
    EPISODE = 1, tr("until an exit is reached")
    DONE = 0, tr("the policy is each cell's best move")


ABOUT = About(
    settings=Settings,
    rare=("discount", "slip", "step_reward", "schedule"),
    pseudocode=Code.lines(),
    panels=(
        Panel("world", aspect="equal", height=3.2, tailored=True),
        Panel("sarsa", row=1, aspect="equal", height=2.8, leads=True),
        Panel("returns", tr("Reward per episode, averaged"), row=2),
    ),
    presets=(
        Preset(
            "greedy",
            tr("No exploration, no prize"),
            tr("With ε = 0 it keeps to the first exit that paid, and never finds the one that pays ten times as much."),
            {"grid": "1,S,.,.,.;#,.,.,.,.;#,.,.,.,10", "exploration": 0, "step_reward": 0},
            seed=1,
            fails=True,
        ),
        Preset(
            "slippery",
            tr("A slippery floor"),
            tr(
                "Nobody tells it the chances. With no S it starts anywhere, and thousands of walks bring it near "
                "value iteration's answer."
            ),
            {**choices.FOUR_BY_THREE, "episodes": 2000},
        ),
        Preset(
            "book",
            tr("Sutton and Barto, example 6.6: SARSA on the cliff"),
            tr(
                "Q-learning finds the shortest way, along the edge, and keeps falling off as it explores. SARSA "
                "allows for its own random moves, and earns more on a safer way. Here a fall ends the walk."
            ),
            {
                "grid": CLIFF,
                "discount": 1,
                "step_reward": -1,
                "exploration": 0.1,
                "episodes": 500,
                "sarsa": True,
                "rate": 0.3,
            },
            book=SUTTON,
        ),
    ),
    card=Card(
        idea=tr(
            "After each move, nudge its value towards the reward plus the best value of the place that it reached."
        ),
        strengths=tr("It needs no model of the world, and learns the best policy even while it explores."),
        limits=tr("It must try every move many times, and a table does not carry over to states that it has not seen."),
        cost=tr("O(a) a move, and a table of s × a values."),
        origin=tr("Watkins (1989); SARSA is from Rummery and Niranjan (1994)."),
    ),
    scores=(
        Score("optimal", tr("Best moves"), percent),
        Score("reward", tr("Mean reward")),
        Score("sarsa_reward", "SARSA"),
    ),
    takes="nothing",
    shared_source=("mllab.maths.worlds",),
    exercise=Exercise(("move",), values=lambda rng: {**choices.small_world(rng), "episodes": 4}),
)
