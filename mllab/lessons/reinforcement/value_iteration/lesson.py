from collections.abc import Iterator
from typing import Any, assert_never

import numpy as np

from mllab.arrays import Bools, Rng
from mllab.lessonkit.diagrammed import Diagrammed, Sketches
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Measures, Step
from mllab.lessonkit.pacing import Keep, Pace
from mllab.lessonkit.telling import Phases, Telling
from mllab.lessons.reinforcement.board import WORDS, Board, described, place, world_of
from mllab.lessons.reinforcement.value_iteration.about import Code, Settings
from mllab.lessons.reinforcement.value_iteration.algorithm import Phase, State, policy_iteration, value_iteration
from mllab.maths.worlds import TIE
from mllab.scene.charts import LOG, Curve, chart
from mllab.scene.formula import Work, term, total
from mllab.scene.frame import HIGHEST, Row, Table
from mllab.scene.marks import Role
from mllab.scene.ties import Tie
from mllab.text import tr

EXPECTED = r"\Sigma_{s^{\prime}}P(s^{\prime}|s,a)\,U(s^{\prime})"
BELLMAN = r"U(s)=r+\gamma\,\max_a " + EXPECTED
PHASES: Phases = {
    Phase.START: (tr("The world"), Code.START),
    Phase.BACKUP: (tr("One backup"), Code.BACKUP),
    Phase.SWEEP: (tr("All cells"), Code.BACKUP),
    Phase.EVALUATE: (tr("Evaluate the policy"), Code.EVALUATE),
    Phase.IMPROVE: (tr("Improve the policy"), Code.IMPROVE),
    Phase.CONVERGED: (tr("Converged"), Code.STOP),
    Phase.LIMIT: (tr("Limit reached"), Code.STOP),
}


class ValueIteration(Diagrammed[State]):
    settings: Settings
    phases = PHASES

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.world, self.by_value = world_of(job), self.settings.method == "value"

    def run(self, rng: Rng) -> Iterator[State]:
        return (value_iteration if self.by_value else policy_iteration)(self.world, self.settings.iterations)

    def pace(self) -> Pace:
        return {Phase.BACKUP: Keep(3), Phase.SWEEP: Keep(10, self.settings.iterations, growth=1.4)}

    def _turned(self, state: State) -> Bools:
        first = self.by_value and state.round == (1,)  # there were no arrows before
        return self.world.free & (state.policy != state.was) & (not first)

    def measure(self, state: State) -> Measures:
        if state.phase in (Phase.START, Phase.BACKUP, Phase.EVALUATE):
            return {}
        found: Measures = {"iteration": state.round[0], "turned": int(self._turned(state).sum())}
        return found | ({"change": state.change} if self.by_value else {})

    def _cell(self, step: Step[State]) -> int:
        """The one that is worked: as picked, or else one where much happens."""
        state, free = step.state, self.world.free
        settled = state.phase is Phase.CONVERGED or not self.by_value
        interest = state.U + 1e6 * self._turned(state) if settled else np.abs(state.U - state.old)
        usual = int(np.where(free, interest.round(9), -np.inf).argmax())
        return cell if free[cell := step.picked("cells", usual, len(free))] else usual

    def sketch(self, step: Step[State]) -> Sketches:
        state, cell, world = step.state, self._cell(step), self.world
        values = state.old if state.phase is Phase.BACKUP else state.U
        board = Board(world, values, step.view)
        if state.phase is Phase.BACKUP:
            board.title = tr("The values before this backup")
            ahead = world.outcomes[cell, state.policy[cell]]
            moved = (ahead != cell) & (world.chances > 0)
            here, there = board.centres([cell]), board.centres(ahead[moved])
            board.flow(0.68 * here + 0.32 * there, 0.32 * here + 0.68 * there, width=2 + 4 * world.chances[moved])
            board.outline(board.cell(cell))
        elif state.round or not self.by_value:
            # While all its moves are alike, a cell has heard of no exit, and gets no arrow.
            states = np.flatnonzero(world.free & ((np.ptp(state.expected, axis=1) > TIE) | (not self.by_value)))
            board.policy(state.policy, states, np.where(self._turned(state)[states], Role.WARNING, Role.INK))
        board.explain_moves(world.step_reward + world.discount * state.expected)
        return {
            "world": board,
            "change": chart([Curve("", step.curve("iteration", "change"))], tr("Iteration"), 10, y=LOG),
        }

    def tell(self, step: Step[State]) -> Telling:
        state, world, cell = step.state, self.world, self._cell(step)
        title, move, turned = self.phases[state.phase][0], int(state.policy[cell]), int(self._turned(state).sum())
        match state.phase:
            case Phase.START:
                caption = tr(
                    "A move earns {reward} and goes as meant with chance {ahead}; otherwise it slips to one side. "
                    "What is each cell worth to an agent that moves well?",
                    reward=world.step_reward,
                    ahead=world.chances[0],
                )
                return Telling(title, caption, [BELLMAN])
            case Phase.BACKUP:
                caption = tr(
                    "From {cell}, the best move is {move}: on average it leads to {expected}. So the cell's value "
                    "goes from {old} to {new}."
                )
            case Phase.SWEEP | Phase.LIMIT if self.by_value:
                caption = tr(
                    "Every cell is backed up from the old values, so news of the exits spreads one cell further. The "
                    "largest change is {change}."
                )
            case Phase.EVALUATE:
                caption = tr(
                    "With the arrows fixed, each cell has one linear equation. Solving all {n} gives what following "
                    "the arrows is worth."
                )
            case Phase.IMPROVE | Phase.LIMIT | Phase.SWEEP:
                caption = tr(
                    "On these values, some cells have a better move. Arrows turned, in red: {turned}. At {cell} the "
                    "best is {move}."
                )
            case Phase.CONVERGED:
                caption = tr(
                    "Nothing changes any more. Every cell satisfies the Bellman equation, so the arrows are the best "
                    "policy."
                )
            case _:
                assert_never(state.phase)
        caption = caption.with_values(cell=place(world, cell), move=WORDS[move], expected=state.expected[cell, move])
        caption = caption.with_values(
            old=state.old[cell], new=state.U[cell], change=state.change, turned=turned, n=world.free.sum()
        )
        pairs = zip(world.chances, world.outcomes[cell, move], strict=True)
        outcomes = (
            p * term(state.old[to], tie=Tie("cells", int(to)) if state.phase is not Phase.SWEEP else None)
            for p, to in pairs
            if p
        )
        tie, expected = Tie("cells", cell, pick=True), state.expected[cell, move]
        work = [Work(r"\Sigma", total(outcomes), expected, tie=tie)]
        if self.by_value or not turned:
            work = [
                Work(r"\Sigma", work[0].expression, expected),
                Work("U", term(world.step_reward) + world.discount * term(expected), state.U[cell], tie=tie),
            ]
        heading = tr("Iteration {n} · {phase}", n=state.round[0], phase=title)
        if state.phase is Phase.EVALUATE:
            return Telling(heading, caption, [r"U(s)=r+\gamma\," + EXPECTED, r"a=\pi(s)"], work)
        rows = [Row([word, state.expected[cell, a]], chosen=a == move) for a, word in enumerate(WORDS)]
        table = Table(tr("Moves from {cell}", cell=place(world, cell)), [tr("Action"), "Σ P U"], rows, HIGHEST)
        return Telling(heading, caption, [BELLMAN], work, table)

    def result(self, state: State) -> dict[str, Any]:
        return described(self.world, state.U, state.policy)


LESSON = ValueIteration
