from collections.abc import Iterator, Sequence
from typing import Any, assert_never

import numpy as np

from mllab.arrays import Floats, Rng
from mllab.lessonkit.diagrammed import Diagrammed, Sketches
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Measures, Step
from mllab.lessonkit.pacing import Keep, Pace
from mllab.lessonkit.telling import Phases, Telling
from mllab.lessons.reinforcement.board import WAYS, WORDS, Board, described, world_of
from mllab.lessons.reinforcement.q_learning.about import Code, Settings
from mllab.lessons.reinforcement.q_learning.algorithm import LONGEST, Phase, Rules, State, learn
from mllab.lessons.reinforcement.value_iteration.algorithm import policy_iteration
from mllab.maths.worlds import greedy
from mllab.scene.charts import Curve, chart
from mllab.scene.diagram import Diagram
from mllab.scene.formula import Work, term
from mllab.scene.frame import HIGHEST, Row, Table, View
from mllab.scene.marks import Role
from mllab.scene.ties import Tie
from mllab.text import Words, fixed, join, percent, tr, trn

RULE = [r"y=r+\gamma\,\max_{a^{\prime}}Q(s^{\prime},a^{\prime})", r"Q(s,a)\leftarrow Q+\alpha\,(y-Q)"]
ROOMY = 135  # a cell this wide shows all four of its values


def recent(returns: Sequence[float]) -> float:
    """The mean of the last fifth."""
    return float(np.mean(returns[-1 - len(returns) // 5 :]))


PHASES: Phases = {
    Phase.START: (tr("The world"), Code.START),
    Phase.MOVE: (tr("One move"), Code.MOVE),
    Phase.EPISODE: (tr("Episodes"), Code.EPISODE),
    Phase.DONE: (tr("The result"), Code.DONE),
}


class QLearning(Diagrammed[State]):
    settings: Settings
    phases = PHASES

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        s, self.world = self.settings, world_of(job)
        self.episodes = job.chose("episodes", s.episodes or (20_000 if s.slip else 300))
        schedule = job.chose("schedule", ("falling" if s.slip else "constant") if s.schedule == "auto" else s.schedule)
        self.rules = Rules(s.exploration, s.rate, schedule == "falling")
        *_, solved = policy_iteration(self.world, 1000)  # for the score alone: the agent never sees it
        self.best = solved.expected >= solved.expected.max(axis=1, keepdims=True) - 1e-6

    def run(self, rng: Rng) -> Iterator[State]:
        return learn(self.world, self.rules, self.episodes, self.settings.sarsa, rng)

    def pace(self) -> Pace:
        return {Phase.MOVE: Keep(), Phase.EPISODE: Keep(5, self.episodes, growth=1.45)}

    def notable(self, state: State) -> bool:
        """The first walk's first moves, and the last two moves of the next few, where the reward is passed back."""
        if state.phase is not Phase.MOVE or state.round[0] > 5:
            return False
        move = state.moves[-1]
        return (state.round[0] == 1 and state.round[1] <= 8) or bool(
            self.world.exits[move.to] or (move.ahead > 0 and state.round[1] < 30)
        )

    def progress(self, state: State) -> float:
        return len(state.returns) / self.episodes

    def measure(self, state: State) -> Measures:
        if state.phase in (Phase.START, Phase.MOVE):
            return {}
        free = np.flatnonzero(self.world.free)
        found = {
            "episode": len(state.returns),
            "reward": recent(state.returns),
            "optimal": self.best[free, greedy(state.Q)[free]].mean(),
        }
        return found | ({"sarsa_reward": recent(state.rival_returns)} if state.rival_returns else {})

    def _board(self, Q: Floats, view: View | None, title: Words, route: bool) -> Board:
        world, policy = self.world, greedy(Q)
        board = Board(world, Q.max(axis=1), view, title, numbers=False)
        roomy = board.side >= ROOMY and not self.settings.sarsa
        states, way = np.flatnonzero(world.free & Q.any(axis=1)), [world.start or 0]
        while route and world.start is not None and world.free[way[-1]] and way[-1] not in way[:-1]:
            way.append(int(world.outcomes[way[-1], policy[way[-1]], 0]))
        colours = np.where(np.isin(states, way[:-1]), Role.ACCENT, Role.MUTED if len(way) > 1 else Role.INK)
        board.policy(policy, states, colours, (-0.09, 0.11) if roomy else (-0.25, 0.28))
        for state in way[:-1]:
            board.outline(board.cell(state).grown(-2), width=1.6)
        if roomy:
            free = np.flatnonzero(world.free)
            places = board.centres(free)[:, None] + board.side * WAYS * (0.31, 0.37)
            board.texts(
                places,
                [fixed(q) for q in Q[free].ravel()],
                19 if board.side > 170 else 14,
                np.where(Q[free].ravel(), Role.INK, Role.MUTED),
                key="Q",
                motion="cut",
            )
        board.explain_moves(Q)
        return board

    def sketch(self, step: Step[State]) -> Sketches:
        state, walking = step.state, step.state.phase is Phase.MOVE
        board = self._board(
            state.Q, step.view, tr("Q-learning") if self.settings.sarsa else "", not walking and bool(state.round)
        )
        if walking:
            move, corner = state.moves[-1], board.side * np.array([0.3, -0.3])
            board.outline(board.cell(move.state), Role.WARNING if move.explored else Role.ACCENT, key="here")
            trail = board.centres([*(m.state for m in state.moves[-12:]), move.to]) + corner
            board.lines(trail[:-1], trail[1:], Role.WARNING, 2, opacity=0.35)
            board.nodes(trail[-1], min(26, 0.3 * board.side), Role.WARNING, key="agent", outlined=True)
        curves = [
            Curve(tr("Q-learning"), step.curve("episode", "reward")),
            Curve("SARSA", step.curve("episode", "sarsa_reward"), 2),
        ]
        return {
            "world": board,
            "sarsa": Diagram(1, 1)
            if state.rival is None
            else self._board(state.rival, None, "SARSA", bool(state.rival_returns)),
            "returns": chart(curves, tr("Episodes"), self.episodes, from_zero=False),
        }

    def tell(self, step: Step[State]) -> Telling:
        state = step.state
        match state.phase:
            case Phase.START:
                caption = tr(
                    "The agent has no map. It keeps a value Q for each of the four moves from each cell, all 0 at "
                    "first, and explores with chance {chance}.",
                    chance=self.rules.exploration,
                )
                return Telling(tr("The world"), caption, RULE)
            case Phase.MOVE:
                return self._move(state)
            case Phase.EPISODE | Phase.DONE:
                measures = step.measures
                caption = join(
                    trn(
                        "This walk took {n} move and earned {reward}.",
                        "This walk took {n} moves and earned {reward}.",
                        len(state.moves),
                        reward=state.returns[-1],
                    )
                    if self.world.exits[state.moves[-1].to]
                    else tr("This walk found no exit in {moves} moves, and was given up.", moves=LONGEST),
                    tr(
                        "In {share} of the cells, the arrow is one that value iteration would choose.",
                        share=percent(measures["optimal"]),
                    ),
                    tr(
                        "Of late, a walk earns {ours}, and one of SARSA's {theirs}.",
                        ours=measures["reward"],
                        theirs=measures["sarsa_reward"],
                    )
                    if state.rival_returns
                    else None,
                )
                symbols = [*RULE, *[r"y_{\text{SARSA}}=r+\gamma\,Q(s^{\prime},a^{\prime})"] * self.settings.sarsa]
                return Telling(
                    tr("Episode {n} · its last update", n=state.round[0]), caption, symbols, self._work(state)
                )
            case _:
                assert_never(state.phase)

    def _work(self, state: State) -> list[Work]:
        move, world = state.moves[-1], self.world
        old, ahead = term(move.before[move.action]), term(move.ahead, tie=Tie("cells", move.to))
        return [
            Work("y", term(world.step_reward) + world.discount * ahead, move.target),
            Work(
                "Q",
                old + move.rate * (term(move.target) - old),
                state.Q[move.state, move.action],
                tie=Tie("cells", move.state),
            ),
        ]

    def _move(self, state: State) -> Telling:
        move, world = state.moves[-1], self.world
        tied = sum(value >= move.before[move.action] for value in move.before) > 1
        choice = (
            tr("It explores, and tries {move} at random.")
            if move.explored
            else tr("Several moves tie as best, and it picks {move}.")
            if tied
            else tr("It takes its best move so far, {move}.")
        )
        slipped = tr("It slips.") if move.to != world.outcomes[move.state, move.action, 0] else None
        reached = (
            tr("It reaches an exit worth {ahead}.")
            if world.exits[move.to]
            else tr("It hits a wall, and stays where the best value is {ahead}.")
            if move.to == move.state
            else tr("Where it lands, the best value is {ahead}.")
        )
        learnt = tr(
            "So this move's Q goes from {old} to {new}.",
            old=move.before[move.action],
            new=state.Q[move.state, move.action],
        )
        caption = join(
            choice.with_values(move=WORDS[move.action]), slipped, reached.with_values(ahead=move.ahead), learnt
        )
        rows = [Row([word, move.before[a]], chosen=a == move.action) for a, word in enumerate(WORDS)]
        table = Table(tr("Before the move"), [tr("Action"), "Q"], rows, None if move.explored or tied else HIGHEST)
        heading = tr("Episode {n} · move {k}", n=state.round[0], k=state.round[1])
        return Telling(heading, caption, RULE, self._work(state), table)

    def result(self, state: State) -> dict[str, Any]:
        def of(Q: Floats) -> dict[str, Any]:
            return described(self.world, Q.max(axis=1), greedy(Q))

        Q = state.Q.reshape(*self.world.walls.shape, 4).tolist()
        return {**of(state.Q), "q": Q, **({} if state.rival is None else {"sarsa": of(state.rival)})}


LESSON = QLearning
