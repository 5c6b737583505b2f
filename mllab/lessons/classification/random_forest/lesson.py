from collections.abc import Iterator
from typing import assert_never

import numpy as np

from mllab.arrays import Floats, Rng
from mllab.lessonkit.classifier import Bulk, Classifier
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Measures, Step
from mllab.lessonkit.pacing import Keep, Pace
from mllab.lessonkit.rows import Rows
from mllab.lessonkit.supervised import held_out_curve, labelled, verdict
from mllab.lessonkit.telling import Phases, Telling
from mllab.lessons.classification.cart.algorithm import Cart
from mllab.lessons.classification.random_forest.about import Code, Settings
from mllab.lessons.classification.random_forest.algorithm import Phase, State, forest, vote
from mllab.lessons.classification.trees.arithmetic import Mixture, Split
from mllab.lessons.classification.trees.growing import ranked, sample_of, tree_bulk
from mllab.lessons.classification.trees.picture import Picture
from mllab.lessons.classification.trees.wording import Wording
from mllab.maths.impurity import IMPURITIES
from mllab.maths.trees.nodes import Cases, best_class, outputs
from mllab.scene.charts import SHARE, Curve, chart
from mllab.scene.formula import Work, floor, sqrt, term, total
from mllab.scene.frame import HIGHEST, PLANE, Plot, Pointer, Probe, Row, Table
from mllab.scene.legends import class_keys
from mllab.scene.marks import Mark, Points
from mllab.scene.ties import Tie
from mllab.text import Words, join, percent, tr

PHASES: Phases = {
    Phase.BOOTSTRAP: (tr("Draw a sample"), Code.DRAW),
    Phase.GROW: (tr("Grow a tree"), Code.GROW),
    Phase.VOTE: (tr("The vote"), Code.VOTE),
    Phase.DONE: (tr("The finished forest"), Code.ANSWER),
}
ONE_TREE = (Phase.BOOTSTRAP, Phase.GROW)


class RandomForest(Classifier[State]):
    settings: Settings
    phases = PHASES

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        s, d = self.settings, job.X.shape[1]
        self.cart = Cart(sample_of(job), IMPURITIES[s.criterion], s.max_depth, s.min_leaf)
        self.features = job.chose("features", min(s.features or int(d**0.5), d))
        self._tally = (0, np.zeros((len(job.X) + len(job.test.X), len(job.data.classes))))

    def run(self, rng: Rng) -> Iterator[State]:
        return forest(self.cart, self.settings.trees, self.features, self.settings.bootstrap, rng)

    def pace(self) -> Pace:
        return {**dict.fromkeys(ONE_TREE, Keep(first=3)), Phase.VOTE: Keep(first=3, of=self.settings.trees, spread=25)}

    def progress(self, state: State) -> float:
        return len(state.trees) / self.settings.trees

    def shares(self, state: State, X: Floats) -> Floats:
        return vote(state.trees or [self.cart.sample.leaf(Cases.all(len(self.job.X)))], X)

    def bulk(self, state: State) -> Bulk:
        return tree_bulk(state.trees)

    def measure(self, state: State) -> Measures:
        """States come in order, so the votes of the earlier trees are kept."""
        if state.phase in ONE_TREE:
            return {}
        job, (counted, votes) = self.job, self._tally
        for tree in state.trees[counted:]:
            votes += outputs(tree, np.vstack([job.X, job.test.X]))
        self._tally = (len(state.trees), votes)
        right, n = best_class(votes / len(state.trees)) == np.concatenate([job.y, job.test.y]), len(job.y)
        found = {"trees": len(state.trees), "train_accuracy": right[:n].mean(), "oob_error": state.out_of_bag_error}
        if len(job.test.y):
            found |= {"test_accuracy": right[n:].mean(), "test_error": 1 - right[n:].mean()}
        return {name: value for name, value in found.items() if not np.isnan(value)}

    def _picture(self, step: Step[State]) -> Picture:
        state, rows = step.state, np.arange(len(self.job.X))
        seedling = self.cart.sample.leaf(Cases(rows, state.drawn * 1.0))
        return Picture(self.job, seedling if state.phase is Phase.BOOTSTRAP else state.trees[-1], step.view)

    def draw(self, step: Step[State]) -> dict[str, Plot]:
        state, job, picture = step.state, self.job, self._picture(step)
        alone = state.phase in ONE_TREE
        if job.tabular:
            plane = Rows(job, step.view.port(PLANE), state.drawn > 0 if alone else None).plot()
        else:
            marks = self._sample(state, picture) if alone else [*self.regions(state), labelled(job)]
            plane = job.plane(marks, class_keys(job.data), sliced=job.sliceable and state.phase is Phase.GROW)
        curves = [
            Curve(tr("out of bag"), step.curve("trees", "oob_error")),
            held_out_curve(step, "trees", "error"),
        ]
        title = tr("Tree {n}", n=len(state.trees) + (state.phase is Phase.BOOTSTRAP))
        errors = chart(curves, tr("trees"), self.settings.trees, tr("Error rate"), SHARE)
        return {PLANE: plane, "tree": picture.diagram.plot(title), "scores": errors}

    def _sample(self, state: State, picture: Picture) -> list[Mark]:
        job, again = self.job, np.flatnonzero(state.drawn > 1)[:400]
        marks = picture.partition() if state.phase is Phase.GROW and job.sliceable else []
        size = 8 + 5.0 * np.minimum(state.drawn[again], 4)
        large = Points(key="again", xy=job.xy[again], colour=job.y[again], shape="class", size=size, motion="fade")
        return [*marks, labelled(job, state.drawn == 0), large]

    def probe(self, step: Step[State], pointer: Pointer) -> Probe | None:
        if pointer.panel == "tree" or step.state.phase in ONE_TREE:
            return None if self.job.tabular and pointer.panel == PLANE else self._picture(step).probe(pointer)
        return super().probe(step, pointer)

    def tell(self, step: Step[State]) -> Telling:
        state = step.state
        match state.phase:
            case Phase.BOOTSTRAP:
                return self._bootstrap(state)
            case Phase.GROW:
                return self._grow(state)
            case Phase.VOTE:
                voting = tr("Trees voting: {count}.", count=len(state.trees))
                pales = tr("The colour pales where they disagree.") if self.job.sliceable else None
                return self._vote(step, tr("Tree {n} · vote", n=len(state.trees)), join(voting, pales))
            case Phase.DONE:
                return self._vote(step, tr("The finished forest"), verdict(step.measures))
            case _:
                assert_never(state.phase)

    def _bootstrap(self, state: State) -> Telling:
        n, out = len(self.job.X), state.drawn == 0
        caption = join(
            tr(
                "{n} rows are drawn with replacement. {out} never came: they are faint, and out of the bag.",
                n=n,
                out=int(out.sum()),
            ),
            None if self.job.tabular else tr("Large points came more than once."),
        )
        if not self.settings.bootstrap:
            caption = tr("Bootstrap is off, so this tree gets all {n} rows, as every tree does.", n=n)
        work = Work("q", term(out.sum(), tie=self.tie(out)) / n, out.mean())
        symbols = r"q=\frac{n_0}{n}" + r"\approx(1-\frac{1}{n})^n\approx 0.368" * self.settings.bootstrap
        return Telling(tr("Tree {n} · sample", n=state.round[0]), caption, [symbols], [work])

    def _grow(self, state: State) -> Telling:
        assert state.root
        d, root, words = self.job.X.shape[1], state.root, Wording(self.job)
        caption = tr(
            "Each node takes the best split among {m} of the {d} attributes, picked at random. The tree ends with "
            "{leaves} leaves.",
            m=self.features,
            d=d,
            leaves=state.trees[-1].leaves,
        )
        symbols = [r"m\le d" if self.settings.features else r"m=\lfloor\sqrt{d}\rfloor"]
        work: list[Work | str] = [
            rf"m={self.features},\ d={d}" if self.settings.features else Work("m", floor(sqrt(d)), self.features)
        ]
        table = None
        if root.decision.test:
            split = Split(Mixture(self.cart.sample, self.settings.criterion, self.tie), root.cases, ranked(root)[0])
            symbols, work = [*symbols, split.symbols], [*work, *split.work(Tie("nodes", 0))]
            rows = [
                Row([words.condition(c.test, 0), split.shown(c.gain)], chosen=c is split.candidate)
                for c in ranked(root)
            ]
            table = Table(tr("Tried at the root"), [tr("Test"), tr("Gain")], rows, HIGHEST)
        return Telling(tr("Tree {n} · grow", n=len(state.trees)), caption, symbols, work, table)

    def _vote(self, step: Step[State], heading: Words, caption: Words) -> Telling:
        state, job = step.state, self.job
        assert state.judged is not None and state.wrong is not None
        i = step.picked_row(job, int(state.wrong.argmax()))
        x, c = job.X[[i]], job.y[i]
        mean = total([outputs(tree, x)[0, c] for tree in reversed(state.trees)]) / len(state.trees)
        work = [Work(r"p(y\mid x)", mean, self.shares(state, x)[0, c], tie=self.tie(i, pick=True))]
        symbols = [r"p(c\mid x)=\frac{1}{T}\,\Sigma_t\,p_t(c\mid x)"]
        row = tr(
            "The sum below is the vote for row {row}'s own class, {name}.",
            row=job.row_number(i),
            name=job.quoted_class(c),
        )
        if state.judged.any():
            wrong, judged = (term(rows.sum(), tie=self.tie(rows)) for rows in (state.wrong, state.judged))
            work.append(Work(r"e_{\text{OOB}}", wrong / judged, state.out_of_bag_error))
            share = percent(state.out_of_bag_error)
            caption = join(
                caption, tr("Judged only by trees that never saw them, {share} of the rows are wrong.", share=share)
            )
        return Telling(heading, join(caption, row), symbols, work)


LESSON = RandomForest
