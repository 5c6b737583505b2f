from collections.abc import Iterator

import numpy as np

from mllab.arrays import Rng
from mllab.lessonkit.endings import Remedy, Unsuitable
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Step
from mllab.lessons.optimisation.ga.algorithm import BitGenes, Coding, RealGenes, Settings, State, evolve
from mllab.lessons.optimisation.ga.story import CHILD, FATHER, MOTHER, Story, example_couple
from mllab.lessons.optimisation.search import Search
from mllab.scene.frame import PLANE, Explanation, Key, Plot
from mllab.scene.marks import Mark, Points, Role, Segments
from mllab.text import tr


class GeneticAlgorithm(Search[State]):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        v, low, high = self.values, self.landscape.low, self.landscape.high
        if v["elite"] >= v["population"]:
            message = tr(
                "An elite of {elite} fills the whole population, and leaves no room for children.", elite=v["elite"]
            )
            raise Unsuitable(message, Remedy(tr("Keep an elite of 1"), {"elite": 1}))
        self.coding: Coding = (
            BitGenes(low, high, v["bits"]) if v["genes"] == "bits" else RealGenes(low, high, v["step"])
        )
        self.rounds = v["generations"]
        rivals = v["tournament"] if v["selection"] == "tournament" else None
        self.settings = Settings(v["population"], self.rounds, rivals, v["crossover"], v["mutation"], v["elite"])
        self.story = Story(self.settings, self.coding, job.digits)

    def run(self, rng: Rng) -> Iterator[State | None]:
        return self.abridged(evolve(self.landscape.f, self.coding, self.settings, rng), "replace")

    def explain(self, step: Step[State]) -> Explanation:
        if step.state.phase == "done":
            return self.verdict(step.state, tr("All the generations have been bred."), 7)
        return self.story.explain(step.state, step.before)

    def draw(self, step: Step[State]) -> dict[str, Plot]:
        state, s = step.state, self.settings
        breeding = state.phase in ("select", "crossover", "mutate")
        marks = self._breeding(state) if breeding else [self._living(state)]
        legend = [Key(tr("individual"), Role.ACCENT, "circle")]
        if breeding:
            legend = [Key(tr("parent"), Role.ACCENT, "circle"), Key(tr("child"), CHILD, "diamond")]
        genes = self.story.genes(state)
        return {
            PLANE: self.map([self.fence(), *marks, *self.best_mark(state)], legend),
            "genes": Plot([genes], genes.bounds),
            "progress": self.chart(step, s.size + s.generations * (s.size - s.elite)),
        }

    def _living(self, state: State) -> Mark:
        return Points(key="living", xy=self.coding.decode(state.genes), colour=Role.ACCENT, size=12, motion="fade")

    def _breeding(self, state: State) -> list[Mark]:
        xy, times = self.coding.decode(state.genes), np.bincount(state.parents, minlength=len(state.genes))
        late = state.phase == "mutate"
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
        if state.phase == "select":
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
            marks += self._ties(state)
        return [*marks, Points(key="young", xy=children, colour=CHILD, shape="diamond", size=13, outlined=True)]

    def _ties(self, state: State) -> list[Mark]:
        """From both parents to each child, with the couple whose genes are shown in bold."""
        parents, children = self.coding.decode(state.genes[state.parents]), self.coding.decode(state.crossed)
        child = np.tile(np.arange(len(children)), 2)
        side = np.repeat([0, 1], len(children))
        start, end, shown = parents[child // 2 * 2 + side], children[child], child // 2 == example_couple(state)
        colour = np.where(side[shown] == 0, MOTHER, FATHER)
        return [
            Segments(key="ties", start=start, end=end, colour=Role.MUTED, width=1, opacity=0.5, motion="grow"),
            Segments(key="family", start=start[shown], end=end[shown], colour=colour, width=3.5, motion="grow"),
        ]


LESSON = GeneticAlgorithm
