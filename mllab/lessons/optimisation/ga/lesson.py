from collections.abc import Iterator

import numpy as np

from mllab.arrays import Rng
from mllab.lessonkit.endings import Remedy, Unsuitable
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Step
from mllab.lessonkit.pacing import Pace
from mllab.lessonkit.telling import Telling
from mllab.lessons.optimisation.ga.about import Settings
from mllab.lessons.optimisation.ga.algorithm import BitGenes, Phase, RealGenes, Rules, State, evolve
from mllab.lessons.optimisation.ga.genes import CHILD, FATHER, MOTHER, gene_grid, shown_child
from mllab.lessons.optimisation.ga.story import PHASES, Story
from mllab.lessons.optimisation.search import Search
from mllab.scene.frame import PLANE, Key, Plot
from mllab.scene.marks import Mark, Points, Role, Segments
from mllab.text import tr


class GeneticAlgorithm(Search[State]):
    settings: Settings
    phases = PHASES

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        s, low, high = self.settings, self.landscape.low, self.landscape.high
        if s.elite >= s.population:
            message = tr(
                "An elite of {elite} fills the whole population, and leaves no room for children.", elite=s.elite
            )
            raise Unsuitable(message, Remedy(tr("Keep an elite of 1"), {"elite": 1}))
        self.coding = BitGenes(low, high, s.bits) if s.genes == "bits" else RealGenes(low, high, s.step)
        self.rounds, rivals = s.generations, s.tournament if s.selection == "tournament" else None
        self.rules = job.live(lambda: Rules(s.population, s.generations, rivals, s.crossover, s.mutation, s.elite))
        self.story = Story(self.landscape, job.digits, self.rules, self.coding)

    def run(self, rng: Rng) -> Iterator[State]:
        return evolve(self.landscape.f, self.coding, self.rules, rng)

    def pace(self) -> Pace:
        return self.abridged(Phase.SELECT, Phase.CROSSOVER, Phase.MUTATE, Phase.REPLACE)

    def tell(self, step: Step[State]) -> Telling:
        return self.story.tell(step)

    def draw(self, step: Step[State]) -> dict[str, Plot]:
        state, s = step.state, self.rules
        breeding = state.phase in (Phase.SELECT, Phase.CROSSOVER, Phase.MUTATE)
        marks = self._breeding(state, shown_child(step)) if breeding else [self._living(state)]
        legend = [Key(tr("individual"), Role.ACCENT, "circle")]
        if breeding:
            legend = [Key(tr("parent"), Role.ACCENT, "circle"), Key(tr("child"), CHILD, "diamond")]
        genes = gene_grid(step, self.job.digits)
        return {
            PLANE: self.map([self.fence(), *marks, *self.best_mark(state)], legend),
            "genes": Plot([genes], genes.bounds),
            "progress": self.chart(step, s.size + s.generations * (s.size - s.elite)),
        }

    def _living(self, state: State) -> Mark:
        return Points(key="living", xy=self.coding.decode(state.genes), colour=Role.ACCENT, size=12, motion="fade")

    def _breeding(self, state: State, child: int) -> list[Mark]:
        xy, times = self.coding.decode(state.genes), np.bincount(state.parents, minlength=len(state.genes))
        late = state.phase is Phase.MUTATE
        marks: list[Mark] = [
            Points(key="passed over", xy=xy[times == 0], colour=Role.MUTED, hollow=True, size=10, motion="cut"),
            Points(
                key="parents",
                xy=xy[times > 0],
                colour=Role.ACCENT,
                size=8 + 4.5 * np.sqrt(times[times > 0]),
                opacity=0.25 if late else 1,
                motion="cut",
            ),
        ]
        if state.phase is Phase.SELECT:
            return marks
        crossed, children = (
            self.coding.decode(state.crossed),
            self.coding.decode(state.mutated if late else state.crossed),
        )
        if late:
            marks.append(
                Segments(key="jumps", start=crossed, end=children, colour=Role.WARNING, width=2.2, motion="grow")
            )
        else:
            marks += self._ties(state, child // 2)
        return [*marks, Points(key="young", xy=children, colour=CHILD, shape="diamond", size=13, outlined=True)]

    def _ties(self, state: State, couple: int) -> list[Mark]:
        """From both parents to each child, with the couple whose genes are shown in bold."""
        parents, children = self.coding.decode(state.genes[state.parents]), self.coding.decode(state.crossed)
        child = np.tile(np.arange(len(children)), 2)
        side = np.repeat([0, 1], len(children))
        start, end, shown = parents[child // 2 * 2 + side], children[child], child // 2 == couple
        colour = np.where(side[shown] == 0, MOTHER, FATHER)
        return [
            Segments(key="ties", start=start, end=end, colour=Role.MUTED, width=1, opacity=0.5, motion="grow"),
            Segments(key="family", start=start[shown], end=end[shown], colour=colour, width=3.5, motion="grow"),
        ]


LESSON = GeneticAlgorithm
