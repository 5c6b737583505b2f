"""A tree's tests and leaves, in words."""

import numpy as np

from mllab.arrays import Floats
from mllab.lessonkit.job import Job
from mllab.maths.trees.nodes import Node, Path
from mllab.maths.trees.tests import AtLeast, Intervals, Levels, Slanted, Test, primary
from mllab.text import Words, listed, number, quoted, tr


def count(weight: float) -> str:
    """Whole rows as a count, and fractional ones to two places."""
    return number(round(weight)) if abs(weight - round(weight)) < 0.005 else f"{weight:.2f}".rstrip("0")


class Wording:
    def __init__(self, job: Job) -> None:
        self.job, self.names = job, job.names

    def subject(self, test: Test) -> str:
        test = primary(test)
        if isinstance(test, AtLeast):
            return f"{test.m}-of-{len(test.conditions)}"
        if not isinstance(test, Slanted):
            return self.names[test.attribute]
        terms = [
            (f"{number(w)} " if w != 1 else "") + name for w, name in zip(test.weights, self.names, strict=True) if w
        ]
        return " + ".join(terms[:3] + ["…"] * (len(terms) > 3)).replace("+ −", "− ")

    def outcome(self, test: Test, branch: int) -> str:
        """What the attribute is on this branch."""
        test = primary(test)
        if isinstance(test, AtLeast):
            return f"{'≥<'[branch]} {test.m}"
        if isinstance(test, Levels):
            names = self.job.levels[test.attribute] or ()
            values = [name for name, b in zip(names, test.of_level, strict=True) if b == branch]
            return ", ".join(values[:3] + ["…"] * (len(values) > 3))
        cuts = test.thresholds if isinstance(test, Intervals) else (test.threshold,)
        ends = [self._threshold(test, cut) for cut in cuts[max(branch - 1, 0) : branch + 1]]
        return f"≤ {ends[0]}" if branch == 0 else f"> {ends[0]}" if branch == len(cuts) else f"({ends[0]}, {ends[1]}]"

    def _threshold(self, test: Intervals | Slanted, cut: float) -> str:
        """With as many digits as it takes to leave every training row on its proper side."""
        X = self.job.X
        values = X[:, test.attribute] if isinstance(test, Intervals) else X @ test.weights
        above = values.min(where=values > cut, initial=np.inf)
        below = values.max(where=values <= cut, initial=-np.inf)
        enough = (d for d in range(self.job.digits, self.job.digits + 3) if below <= float(f"{cut:.{d}g}") < above)
        return number(cut, next(enough, self.job.digits + 3))

    def condition(self, test: Test, branch: int) -> str:
        outcome, test = self.outcome(test, branch), primary(test)
        if isinstance(test, AtLeast):
            return f"{'¬ ' * branch}{self.subject(test)} ({', '.join(self.condition(*c) for c in test.conditions)})"
        if isinstance(test, Levels):
            return f"{self.subject(test)} " + (
                f"= {outcome}" if test.of_level.count(branch) == 1 else f"∈ {{{outcome}}}"
            )
        return f"{self.subject(test)} {'∈ ' * outcome.startswith('(')}{outcome}"

    def offered(self, test: Test, two_way: bool) -> str:
        """As a choice among tests."""
        return self.condition(test, 0) if test.branches == 2 and two_way else self.question(test)

    def question(self, test: Test) -> str:
        """A threshold is put as a yes-or-no question; other tests name their attribute, and label their branches."""
        return self.condition(test, 0) if is_yes_no(test) and not isinstance(test, AtLeast) else self.subject(test)

    def replication(self, tree: Node, copies: list[Path]) -> Words | None:
        """Of a tree in which one subtree stands at these places."""
        if not copies or not (test := tree.at(copies[0]).test):
            return None
        return tr(
            "The marked subtree on {name} is repeated in {n} places, and the rows are fragmented: a leaf has {rows} "
            "on average.",
            name=self.subject(test),
            n=len(copies),
            rows=number(tree.weight / tree.leaves, 2),
        )

    def conditions(self, tree: Node, path: Path) -> list[str]:
        tests = (tree.at(path[:i]).test for i in range(len(path)))
        return [self.condition(test, branch) for test, branch in zip(tests, path, strict=True) if test]

    def place(self, tree: Node, path: Path) -> Words:
        return tr("the node {condition}", condition=self.conditions(tree, path)[-1]) if path else tr("the root")

    def answer(self, node: Node) -> str:
        return self.job.data.classes[node.label] if len(node.output) > 1 else number(node.output[0], self.job.digits)

    def said(self, node: Node) -> str:
        """The answer, in running text."""
        return quoted(self.answer(node)) if len(node.output) > 1 else self.answer(node)

    def counts(self, counts: Floats) -> Words:
        present = np.flatnonzero(counts > 0.005).tolist()
        names = [quoted(name) for name in self.job.data.classes]
        parts = [tr("{count} of class {name}", count=count(counts[c]), name=names[c]) for c in present[:4]]
        return listed([*parts, *["…"] * (len(present) > 4)])


def is_yes_no(test: Test) -> bool:
    return test.branches == 2 and not isinstance(primary(test), Levels)
