"""The lesson that every top-down tree is: each supplies its algorithm, and what it says of a search and a split."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from math import log2
from typing import Any, assert_never

from mllab.arrays import Floats
from mllab.lessonkit.classifier import Bulk, Classifier
from mllab.lessonkit.endings import Ending
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Measures, Step
from mllab.lessonkit.pacing import Keep, Pace
from mllab.lessonkit.supervised import ACCURACY, accuracies, accuracy_chart, verdict
from mllab.lessonkit.telling import Phases, Pseudocode, Telling
from mllab.lessons.classification.trees import questions, strip
from mllab.lessons.classification.trees.arithmetic import Mixture, Split
from mllab.lessons.classification.trees.choices import CRITERION
from mllab.lessons.classification.trees.picture import Picture
from mllab.lessons.classification.trees.turns import turns
from mllab.lessons.classification.trees.wording import Wording, count
from mllab.maths.impurity import IMPURITIES
from mllab.maths.trees.growth import DEEPEST, Candidate, Decide, Growth, Phase, Sample
from mllab.maths.trees.nodes import Cases, Node, Path, classify, outputs
from mllab.maths.trees.tests import Intervals, primary
from mllab.progress import reached
from mllab.scene.formula import Work
from mllab.scene.frame import PLANE, Plot, Pointer, Probe, Question, Row, Table
from mllab.scene.ties import Tie
from mllab.text import Words, join, tr, trn

NARRATED = 30  # steps; after them the tree grows a level at a time
REASONS = {
    "pure": tr("They all agree, so there is nothing left to split."),
    "empty": tr("No training row comes this way, so it answers as its parent would."),
    "depth": tr("It is at the depth limit."),
    "small": tr("They are too few to split."),
    "exhausted": tr("No allowed test can part them."),
    "useless": tr("No test gains enough."),
}


def growth_phases(
    start: Pseudocode, leaf: Pseudocode, choose: Pseudocode, split: Pseudocode, end: Pseudocode
) -> Phases:
    return {
        Phase.START: (tr("Start"), start),
        Phase.SEARCH: (tr("Try the tests"), choose),
        Phase.SPLIT: (tr("Split a node"), split),
        Phase.LEAF: (tr("Make a leaf"), leaf),
        Phase.LEVEL: (tr("Grow a level"), split),
        Phase.DONE: (tr("The finished tree"), end),
    }


def sample_of(job: Job) -> Sample:
    levels = [0 if names is None else max(len(names), 1) for names in job.levels]
    return Sample(job.X, job.y, 0 if job.takes == "values" else len(job.data.classes), levels, job.has_gaps)


def tracked(states: Iterable[Growth]) -> Iterator[Growth]:
    """Reports the rows searched, against those that would be if every waiting node were halved down to single rows."""

    def effort(node: Node) -> float:
        return node.weight * log2(max(node.weight, 1))

    done = ahead = 0.0
    for state in states:
        if state.phase is Phase.START:
            ahead = effort(state.tree)
        elif state.phase is Phase.LEAF:
            ahead -= effort(state.node)
        elif state.phase is Phase.SPLIT:
            node = state.node
            done, ahead = done + node.weight, ahead - effort(node) + sum(map(effort, node.children))
            reached(done / (done + max(ahead, 1)))
        yield state


def tree_shape(tree: Node) -> Measures:
    return {"leaves": tree.leaves, "size": tree.size, "depth": tree.depth}


def tree_bulk(trees: Iterable[Node]) -> Bulk:
    """A leaf is one number. A row reads those of the nodes on its way."""
    nodes = [(node.test.numbers if node.test else 1, node.weight / t.weight) for t in trees for _, node in t.walk()]
    return Bulk(sum(numbers for numbers, _ in nodes), sum(numbers * share for numbers, share in nodes))


def tree_facts(job: Job, tree: Node) -> dict[str, Any]:
    facts = {"root": Wording(job).subject(tree.test) if tree.test else None, "leaves": tree.leaves, "size": tree.size}
    test = primary(tree.test) if tree.test else None
    return {**facts, "threshold": test.thresholds[0] if isinstance(test, Intervals) and test.branches == 2 else None}


def root_scores(job: Job, sample: Sample, decide: Decide, score: Callable[[Candidate], float]) -> dict[str, Any]:
    """Of each attribute's best test at the root; None where it has none."""
    cases, scores = Cases.all(len(sample.X)), dict.fromkeys(job.names)
    for candidate in decide(sample.leaf(cases), cases, 0).candidates:
        scores[Wording(job).subject(candidate.test)] = score(candidate)
    return scores


def ranked(state: Growth) -> list[Candidate]:
    """The chosen test, then the others from best to worst."""
    chosen = primary(state.decision.test) if state.decision.test else None
    return sorted(state.decision.candidates, key=lambda c: (c.test != chosen, not c.eligible, -c.score))


class Growing(Classifier[Growth]):
    score_name: Words = tr("Gain")
    criterion = "entropy"
    two_way = False  # even a nominal attribute gives two branches
    curved = False  # the candidates are shown as `threshold_chart` draws them, and not as bars
    picture = Picture

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.sample, self.words = sample_of(job), Wording(job)
        self.picture_of = lru_cache(1)(self._picture)  # a frame's plots and its ties share one layout

    def pace(self) -> Pace:
        return dict.fromkeys((Phase.SEARCH, Phase.SPLIT, Phase.LEAF, Phase.LEVEL), Keep())

    def notable(self, state: Growth) -> bool:
        if state.phase is Phase.LEVEL:
            return state.serial > NARRATED
        return state.serial < NARRATED + (state.phase is Phase.SPLIT)  # a search is never left without its split

    def ending(self, state: Growth) -> Ending:
        if state.tree.depth < DEEPEST:
            return Ending("done")
        return Ending("limit", tr("Growth was stopped at depth {depth}, the most that ML Lab allows.", depth=DEEPEST))

    def bulk(self, state: Growth) -> Bulk:
        return tree_bulk([state.tree])

    def measure(self, state: Growth) -> Measures:
        job, tree = self.job, state.tree
        if job.has_gaps or len(job.test.rows):
            return accuracies(job, lambda X: classify(tree, X)) | tree_shape(tree)
        return {"train_accuracy": 1 - tree.subtree_loss / tree.weight, **tree_shape(tree)}  # the leaves already know

    def shares(self, state: Growth, X: Floats) -> Floats:
        return outputs(state.tree, X)

    def result(self, state: Growth) -> dict[str, Any]:
        return {**super().result(state), "tree": tree_facts(self.job, state.tree)}

    def _picture(self, step: Step[Growth]) -> Picture:
        state = step.state
        focus = None if state.phase in (Phase.LEVEL, Phase.COLLAPSE, Phase.DONE) else state.path
        tests = [c.test for c in ranked(state)] if state.phase in (Phase.SEARCH, Phase.SPLIT) else []
        return self.picture(self.job, state.tree, step.view, focus, tests)

    def draw(self, step: Step[Growth]) -> dict[str, Plot]:
        picture, state = self.picture_of(step), step.state
        if state.phase not in (Phase.SEARCH, Phase.SPLIT):
            scores = self.progress_chart(step)
        elif self.curved:
            scores = self.threshold_chart(state)
        else:
            scores = strip.candidates(self.words, ranked(state), self.score_name)
        return {PLANE: picture.plane(), "tree": picture.diagram.plot(flagged=self.flagged(state)), "scores": scores}

    def flagged(self, state: Growth) -> list[Path]:
        """The subtrees that are drawn in the warning colour."""
        return [state.path] if state.phase in (Phase.PRUNE, Phase.RAISE) else []

    def threshold_chart(self, state: Growth) -> Plot:
        raise NotImplementedError

    def progress_chart(self, step: Step[Growth]) -> Plot:
        return accuracy_chart(step, "leaves", tr("leaves"), 8)

    def probe(self, step: Step[Growth], pointer: Pointer) -> Probe | None:
        return self.picture_of(step).probe(pointer)

    def ask(self, step: Step[Growth]) -> Question | None:
        return questions.ask(self, step)

    def turns(self, step: Step[Growth]) -> list[Question]:
        return turns(self, step)

    def choosing(self, state: Growth, candidates: list[Candidate]) -> Words:
        """How the best test follows from the gains, for a question."""
        return tr("The highest gain wins.")

    def tell(self, step: Step[Growth]) -> Telling:
        state, tree = step.state, step.state.tree
        place, answer = self.words.place(tree, state.path), self.words.said(state.node)
        match state.phase:
            case Phase.START:
                guess = tr("With no question asked, its best answer is {answer}.", answer=answer)
                key = tr("Under it stand its rows and, after a stroke, how many it gets wrong.")
                caption = join(self.holds(tree), guess, key if self.sample.classes else None)
                return self.tell_node(step, tr("Begin with one node"), caption)
            case Phase.SEARCH:
                return self._search(step, tr("Try the tests at {place}", place=place))
            case Phase.SPLIT:
                return self._split(step, tr("Split {place}", place=place))
            case Phase.LEAF:
                caption = join(
                    self.holds(state.node) if state.node.weight else None,
                    REASONS[state.decision.reason],
                    tr("It becomes a leaf that answers {answer}.", answer=answer),
                )
                return self.tell_node(step, tr("Stop at {place}", place=place), caption)
            case Phase.LEVEL:
                return self._level(step)
            case Phase.COLLAPSE | Phase.PRUNE | Phase.RAISE | Phase.KEEP:
                return self.tell_pruning(step)
            case Phase.DONE:
                size = tr(
                    "The tree is finished. Leaves: {leaves}; depth: {depth}.", leaves=tree.leaves, depth=tree.depth
                )
                return self.tell_tree(step, tr("The finished tree"), join(size, self.verdict(step)))
            case _:
                assert_never(state.phase)

    @abstractmethod
    def tell_search(self, step: Step[Growth], split: Split, tie: Tie | None, heading: Words) -> Telling:
        """`split` is the candidate to work, and `tie` is to its score."""

    @abstractmethod
    def split_caption(self, state: Growth, split: Split) -> Words: ...

    def tell_pruning(self, step: Step[Growth]) -> Telling:
        raise NotImplementedError

    def holds(self, node: Node) -> Words:
        return tr("The node holds {counts}.", counts=self.words.counts(node.counts))

    def verdict(self, step: Step[Growth]) -> Words:
        return verdict(step.measures)

    def mixture(self, step: Step[Growth]) -> Mixture:
        return Mixture(self.sample, self.criterion, self.picture_of(step).tie)

    def tell_node(self, step: Step[Growth], heading: Words, caption: Words) -> Telling:
        state, mixture = step.state, self.mixture(step)
        tie = self.picture_of(step).diagram.tie(state.path)
        work = [mixture.work(state.cases, tie=tie)] if state.node.weight else []
        return Telling(heading, caption, [mixture.symbols], work)

    def tell_tree(self, step: Step[Growth], heading: Words, caption: Words) -> Telling:
        return Telling(heading, caption, [ACCURACY], [self.accuracy_work(step)])

    def _search(self, step: Step[Growth], heading: Words) -> Telling:
        candidates = ranked(step.state)
        i = 0 if self.curved else step.picked("bars", 0, min(len(candidates), strip.MOST_BARS))
        tie = Tie("peak") if self.curved else Tie("bars", i, pick=True)
        return self.tell_search(step, Split(self.mixture(step), step.state.cases, candidates[i]), tie, heading)

    def search_work(self, state: Growth, split: Split, tie: Tie | None) -> list[Work]:
        """The winner's branches are worked at its split, so here there is room for the node's own impurity."""
        after, gain = split.work(tie)
        return [split.mixture.work(split.known) if split.candidate is ranked(state)[0] else after, gain]

    def _split(self, step: Step[Growth], heading: Words) -> Telling:
        state, mixture, diagram = step.state, self.mixture(step), self.picture_of(step).diagram
        split = Split(mixture, state.cases, ranked(state)[0])
        *parent, b = diagram.paths[step.picked("nodes", 0, len(diagram.paths))] or (-1,)
        if tuple(parent) != state.path or b not in split.parts:
            b = list(split.parts)[split.impurities.argmax()]
        branch = mixture.work(split.parts[b], f"_{{{b + 1}}}", diagram.tie((*state.path, b), pick=True))
        work: list[Work] = [branch, *split.work()]
        return Telling(
            heading, self.split_caption(state, split), [split.symbols], work, self.branch_table(state, split)
        )

    def branch_table(self, state: Growth, split: Split) -> Table:
        counts, words = self.sample.counts(state.cases, split.test), self.words
        classes = sorted(c for c in (-counts.sum(axis=0)).argsort(kind="stable")[:4] if counts[:, c].any())
        rows = [
            Row([words.outcome(split.test, b), *map(count, part[classes]), float(IMPURITIES[self.criterion](part))])
            for b, part in enumerate(counts)
        ]
        names = [self.job.quoted_class(c) for c in classes]
        return Table(tr("The branches"), [words.subject(split.test), *names, CRITERION.options[self.criterion]], rows)

    def _level(self, step: Step[Growth]) -> Telling:
        tree, depth = step.state.tree, len(step.state.path)
        split = sum(len(path) == depth for path, node in tree.walk() if node.children)
        caption = join(
            trn(
                "{n} node of this level is split in the same way.",
                "{n} nodes of this level are split in the same way.",
                split,
            ),
            tr("Each split now rests on fewer rows, and so is likelier to fit noise.") if depth else None,
        )
        ended = tr("No node of this level is split.")
        return self.tell_tree(step, tr("Depth {depth}", depth=tree.depth), caption if split else ended)
