"""The lesson that every top-down tree is: each supplies its decision at a node, and the arithmetic behind it."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from mllab.arrays import Floats, Rng
from mllab.lessonkit.classifier import Classifier
from mllab.lessonkit.endings import Ending
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Measures, Step
from mllab.lessonkit.supervised import accuracies, accuracy_chart, accuracy_lines, verdict
from mllab.lessons.classification.trees import questions, strip
from mllab.lessons.classification.trees.picture import Picture
from mllab.lessons.classification.trees.wording import Wording
from mllab.maths.trees.growth import DEEPEST, Candidate, Decide, Growth, Sample, grow
from mllab.maths.trees.nodes import Node, classify, outputs
from mllab.maths.trees.tests import Intervals, Test, primary
from mllab.scene.frame import PLANE, Explanation, Plot, Pointer, Probe, Question, Table
from mllab.text import Words, join, tr, trn

NARRATED = 30  # steps; after them the tree grows a level at a time
START, CHOOSE, SPLIT, LEAF = 1, 4, 5, 3  # lines of the pseudocode
REASONS = {
    "pure": tr("They all agree, so there is nothing left to split."),
    "empty": tr("No training row comes this way, so it answers as its parent would."),
    "depth": tr("It is at the depth limit."),
    "small": tr("They are too few to split."),
    "exhausted": tr("No allowed test can part them."),
    "useless": tr("No test gains enough."),
}


class Telling(NamedTuple):
    caption: Words
    symbols: list[str]
    filled: list[str]
    table: Table

    def under(self, heading: Words, line: int) -> Explanation:
        return Explanation(heading, self.caption, line, self.symbols, self.filled, self.table)


def sample_of(job: Job) -> Sample:
    levels = [0 if names is None else max(len(names), 1) for names in job.levels]
    return Sample(job.X, job.y, 0 if job.takes == "values" else len(job.data.classes), levels, job.has_gaps)


def tree_measures(job: Job, tree: Node) -> Measures:
    shape = {"leaves": tree.leaves, "size": tree.size, "depth": tree.depth}
    if job.has_gaps or len(job.test.rows):
        return {**accuracies(job, lambda X: classify(tree, X)), **shape}
    return {"train_accuracy": 1 - tree.subtree_loss / tree.weight, **shape}  # the leaves already know


def tree_facts(job: Job, tree: Node) -> dict[str, Any]:
    facts = {"root": Wording(job).subject(tree.test) if tree.test else None, "leaves": tree.leaves, "size": tree.size}
    test = primary(tree.test) if tree.test else None
    return {**facts, "threshold": test.thresholds[0] if isinstance(test, Intervals) and test.branches == 2 else None}


def tree_result(job: Job, tree: Node) -> dict[str, Any]:
    return {"predictions": job.predictions(lambda X: classify(tree, X)), "tree": tree_facts(job, tree)}


class Growing(Classifier[Growth]):
    decide: Decide
    score_name: Words
    curve_name: Words = ""  # where thresholds are compared by something else
    criterion = "entropy"
    two_way = False  # even a nominal attribute gives two branches
    picture = Picture
    last_line = 6

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.sample, self.words = sample_of(job), Wording(job)

    @abstractmethod
    def impurity_lines(self, node: Node) -> tuple[list[str], list[str]]:
        """The node's impurity, in symbols and filled in."""

    @abstractmethod
    def tell_search(self, state: Growth, ranked: Sequence[Candidate]) -> Telling: ...

    @abstractmethod
    def tell_split(self, state: Growth, test: Test) -> Telling: ...

    def threshold_curves(self, state: Growth) -> dict[int, Floats]:
        """For numeric attributes, the score of every threshold."""
        return {}

    def run(self, rng: Rng) -> Iterator[Growth | None]:
        told, shown, behind = 0, None, False
        for i, state in enumerate(grow(self.sample, self.decide)):
            if state.phase == "level":
                if behind and state.tree is not shown:
                    yield state
                    shown = state.tree
            elif told < NARRATED or (state.phase == "split" and not behind):
                yield state
                told, shown = told + 1, state.tree
            else:
                behind = True
                if i % 20 == 0:
                    yield None
        yield from self.afterwards(state)

    def afterwards(self, state: Growth) -> Iterator[Growth | None]:
        yield state._replace(phase="done")

    def ending(self, state: Growth) -> Ending:
        if state.tree.depth < DEEPEST:
            return Ending("done")
        return Ending("limit", tr("Growth was stopped at depth {depth}, the most that ML Lab allows.", depth=DEEPEST))

    def measure(self, state: Growth) -> Measures:
        return tree_measures(self.job, state.tree)

    def shares(self, state: Growth, X: Floats) -> Floats:
        return outputs(state.tree, X)

    def result(self, state: Growth) -> dict[str, Any]:
        return tree_result(self.job, state.tree)

    def picture_of(self, step: Step[Growth]) -> Picture:
        state = step.state
        focus = None if state.phase in ("level", "collapse", "done") else state.path
        tests = [c.test for c in ranked(state)] if state.phase in ("search", "split") else []
        return self.picture(self.job, state.tree, step.view, focus, tests)

    def draw(self, step: Step[Growth]) -> dict[str, Plot]:
        picture, state = self.picture_of(step), step.state
        if state.phase in ("search", "split"):
            scores = strip.candidates(
                self.words, ranked(state), self.threshold_curves(state), self.score_name, self.curve_name
            )
        else:
            scores = self.progress_chart(step)
        return {PLANE: picture.plane(), "tree": picture.diagram.plot(), "scores": scores}

    def progress_chart(self, step: Step[Growth]) -> Plot:
        return accuracy_chart(step, "leaves", tr("leaves"), 8)

    def probe(self, step: Step[Growth], pointer: Pointer) -> Probe | None:
        return self.picture_of(step).probe(pointer)

    def explain(self, step: Step[Growth]) -> Explanation:
        state, words = step.state, self.words
        node, place = state.tree.at(state.path), words.place(state.tree, state.path)
        if state.phase == "search":
            return self.tell_search(state, ranked(state)).under(tr("Try the tests at {place}", place=place), CHOOSE)
        if state.phase == "split" and node.test:
            return self.tell_split(state, node.test).under(tr("Split {place}", place=place), SPLIT)
        if state.phase == "start":
            caption = join(
                self.holds(node), tr("With no question asked, its best answer is {answer}.", answer=words.answer(node))
            )
            return Explanation(tr("Begin with one node"), caption, START, *self.impurity_lines(node))
        if state.phase == "leaf":
            answer = tr("It becomes a leaf that answers {answer}.", answer=words.answer(node))
            caption = join(self.holds(node) if node.weight else None, REASONS[state.decision.reason], answer)
            return Explanation(tr("Stop at {place}", place=place), caption, LEAF, *self.impurity_lines(node))
        if state.phase == "level":
            added = (state.tree.size - state.tree.leaves) - (step.before.tree.size - step.before.tree.leaves)
            caption = join(
                trn("{n} more node is split in the same way.", "{n} more nodes are split in the same way.", added),
                tr("Each split now rests on fewer rows, and so is likelier to fit noise."),
            )
            return Explanation(tr("Depth {depth}", depth=len(state.path) + 1), caption, SPLIT, *self.score_lines(step))
        size = tr(
            "The tree is finished. Leaves: {leaves}; depth: {depth}.", leaves=state.tree.leaves, depth=state.tree.depth
        )
        return Explanation(
            tr("The finished tree"), join(size, self.verdict(step)), self.last_line, *self.score_lines(step)
        )

    def ask(self, step: Step[Growth]) -> Question | None:
        return questions.ask(self, step)

    def choosing(self, state: Growth, candidates: Sequence[Candidate]) -> Words:
        """How the best test follows from the gains, for a question."""
        return tr("The highest gain wins.")

    def verdict(self, step: Step[Growth]) -> Words:
        return verdict(step.measures)

    def holds(self, node: Node) -> Words:
        return tr("The node holds {counts}.", counts=self.words.counts(node.counts))

    def score_lines(self, step: Step[Growth]) -> tuple[list[str], list[str]]:
        return accuracy_lines(step.measures["train_accuracy"], len(self.job.X))


def ranked(state: Growth) -> list[Candidate]:
    """The chosen test, then the others from best to worst."""
    chosen = primary(state.decision.test) if state.decision.test else None
    return sorted(state.decision.candidates, key=lambda c: (c.test != chosen, not c.eligible, -c.score))
