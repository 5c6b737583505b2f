"""How each way of pruning explains its judgement on a subtree."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mllab.arrays import Ints
from mllab.lessonkit.job import Part
from mllab.lessonkit.telling import Telling
from mllab.lessons.classification.pruning.about import Code, Settings
from mllab.lessons.classification.pruning.algorithm import Cut, Phase, ways_to_cut
from mllab.lessons.classification.trees.arithmetic import LETTERS, impurity_of
from mllab.lessons.classification.trees.picture import Picture
from mllab.lessons.classification.trees.wording import count
from mllab.maths.impurity import IMPURITIES, entropy
from mllab.maths.thresholds import at_most
from mllab.maths.trees.nodes import Node, Path, reaching, route
from mllab.scene.formula import Expression, Work, log2, maximum, percentage, sqrt, term, total
from mllab.scene.frame import Row, Table
from mllab.scene.ties import Tie
from mllab.text import Words, join, number, percent, tex, tr


class Judgement:
    def __init__(self, cut: Cut, picture: Picture, settings: Settings) -> None:
        self.cut, self.picture, self.settings = cut, picture, settings
        self.node, self.here, self.pruned = (
            cut.tree.at(cut.path),
            picture.diagram.tie(cut.path),
            cut.phase is Phase.PRUNE,
        )
        self.outcome = tr("The subtree is cut.") if self.pruned else tr("The subtree is better, and stays.")
        self.sign = r"\le " if self.pruned else ">"

    def tell(self, judges: Part) -> Telling:
        if self.settings.method == "pre":
            return self._pre(judges)
        if self.settings.method == "reduced-error":
            return self._reduced_error(judges)
        if self.settings.method == "mdl":
            return self._description()
        ways = {"pessimistic": self._pessimistic, "cost-complexity": self._cost_complexity, "early": self._early}
        return ways[self.settings.method]()

    def _told(
        self, caption: Words, symbols: Sequence[str], work: Sequence[Work], measure: Words, counts: bool
    ) -> Telling:
        cut, write, early = self.cut, count if counts else number, self.settings.method in ("early", "pre", "mdl")
        kept = (tr("this split"), len(self.node.children)) if early else (tr("the subtree"), self.node.leaves)
        rows = [
            Row([tr("a leaf"), 1, write(cut.as_leaf)], chosen=self.pruned),
            Row([*kept, write(cut.as_is)], chosen=not self.pruned),
        ]
        heading = tr("Prune {place}?", place=self.picture.words.place(cut.tree, cut.path))
        return Telling(heading, caption, symbols, work, Table(tr("Options"), ["", tr("Leaves"), measure], rows))

    def _tie(self, rows: Ints) -> Tie | None:
        """To rows of the data. A table lists only the training rows."""
        job = self.picture.job
        if not job.tabular:
            return Tie("data", rows)
        return self.picture.tie(np.searchsorted(job.train.rows, rows)) if not len(job.validation.rows) else None

    def _pre(self, judges: Part) -> Telling:
        cut, n = self.cut, len(judges.y)
        right = max(n - cut.other, 0)
        old, new = right / n, max(right + cut.as_leaf - cut.as_is, 0) / n
        after = percentage(term(right) + term(cut.as_leaf, tie=self.here) - cut.as_is, n)
        work = [Work("A_v", percentage(right, n), old), Work(r"A_v^\prime", after, new, f"{self.sign}A_v")]
        why = tr(
            "With this split, the accuracy on the validation rows goes from {old} to {new}.",
            old=percent(old),
            new=percent(new),
        )
        outcome = tr("That is no gain, so the node stays a leaf.") if self.pruned else tr("The split stays.")
        symbols = r"A_v=\frac{r}{n},\quad A_v^\prime=\frac{r+e(t)-e(T)}{n}"
        told = self._told(join(why, outcome), [symbols], work, tr("Errors"), counts=True)
        heading = tr("Split {place}?", place=self.picture.words.place(cut.tree, cut.path))
        return replace(told, heading=heading, line=Code.ASK)

    def _reduced_error(self, judges: Part) -> Telling:
        cut, X, y = self.cut, judges.X, judges.y
        rows, weights = cases = reaching(cut.tree, X, cut.path)
        n = term(weights.sum(), tie=self._tie(judges.rows[rows]))
        as_leaf = y[rows] == self.node.label
        below = sum(w @ (y[r] == leaf.label) for _, leaf, (r, w) in route(self.node, X, cases) if not leaf.children)
        work = [
            Work("e(T)", n - below, cut.as_is),
            Work(
                "e(t)",
                n - term(weights @ as_leaf, tie=self._tie(judges.rows[rows[as_leaf]])),
                cut.as_leaf,
                f"{self.sign}e(T)",
                self.here,
            ),
        ]
        why = tr(
            "Rows set aside that come here: {rows}. A leaf gets {leaf} wrong, and the subtree {tree}.",
            rows=count(n.value),
            leaf=count(cut.as_leaf),
            tree=count(cut.as_is),
        )
        symbols = r"e=n-n_{\hat y=y},\quad e(t)\le e(T)"
        return self._told(join(why, self.outcome), [symbols], work, tr("Errors"), counts=True)

    def _pessimistic(self) -> Telling:
        cut, node, n = self.cut, self.node, term(self.node.weight, tie=self.here)
        product = term(cut.as_is) * (n - cut.as_is)
        work = [
            Work("e(T)", node.subtree_loss + term(node.leaves) / 2, cut.as_is, digits=6),
            Work(r"\text{SE}", sqrt((product if cut.as_is <= node.weight else maximum(product, 0)) / n), cut.other),
            Work("e(t)", term(node.loss, tie=self.here) + 0.5, cut.as_leaf, rf"{self.sign}e(T)+\text{{SE}}", digits=6),
        ]
        why = tr(
            "With half an error added for each leaf, a leaf makes {leaf} and the subtree {tree}, give or take {error}.",
            leaf=count(cut.as_leaf),
            tree=count(cut.as_is),
            error=cut.other,
        )
        symbols = [r"e(T)=e_T+\frac{|T|}{2},\quad e(t)=e_t+\frac{1}{2}", r"\text{SE}=\sqrt{e(T)\,(n-e(T))/n}"]
        return self._told(join(why, self.outcome), symbols, work, tr("Errors"), counts=True)

    def _weighted(self, path: Path, node: Node, whole: float) -> Expression:
        size = term(node.weight, tie=self.picture.diagram.tie(path))
        return size / whole * float(IMPURITIES[self.settings.criterion](node.counts))

    def _cost_complexity(self) -> Telling:
        cut, node, N = self.cut, self.node, self.cut.tree.weight
        leaves = [self._weighted(path, leaf, N) for path, leaf in node.walk(cut.path) if not leaf.children]
        work = [
            Work("R(t)", self._weighted(cut.path, node, N), cut.as_leaf),
            Work("R(T)", total(leaves, 2), cut.as_is),
            Work("g", (term(cut.as_leaf) - cut.as_is) / (term(node.leaves) - 1), cut.other, tie=self.here),
        ]
        why = tr(
            "This is the weakest link: its extra leaves lower the impurity by only {alpha} each.",
            alpha=round(cut.other, 12),
        )
        beyond = tr(
            "That is more than α = {alpha}, so this cut only traces the rest of the path.", alpha=self.settings.alpha
        )
        symbols = rf"R=\Sigma\frac{{n}}{{N}}{LETTERS[self.settings.criterion]},\quad g=\frac{{R(t)-R(T)}}{{|T|-1}}"
        caption = join(why, self.outcome if at_most(cut.other, self.settings.alpha) else beyond)
        return self._told(caption, [symbols], work, "R", counts=False)

    def _early(self) -> Telling:
        cut, node, least, G = self.cut, self.node, self.settings.min_gain, LETTERS[self.settings.criterion]
        after = total(self._weighted((*cut.path, b), child, node.weight) for b, child in enumerate(node.children))
        before = impurity_of(self.settings.criterion, [term(c) for c in node.counts[np.nonzero(node.counts)]])
        work = [
            Work(G, before, cut.as_leaf, tie=self.here),
            Work(rf"{G}^\prime", after, cut.as_is),
            Work(r"\Delta", term(cut.as_leaf) - cut.as_is, cut.other, ("<" if self.pruned else r"\ge ") + tex(least)),
        ]
        why = tr("This one split gains {gain}, and {least} is required.", gain=round(cut.other, 12), least=least)
        caption = join(why, self.outcome if self.pruned else tr("The split stays."))
        return self._told(caption, [rf"\Delta={G}-{G}^\prime<\Delta_{{\min}}"], work, tr("Impurity"), counts=False)

    def _description(self) -> Telling:
        cut, node, naming = self.cut, self.node, log2(len(self.node.output))

        def classes(path: Path, leaf: Node) -> Expression:
            return term(leaf.weight, tie=self.picture.diagram.tie(path)) * float(entropy(leaf.counts))

        choices = term(len(self.picture.job.names)) * ways_to_cut(node, self.settings.tree == "cart")
        branches = total((classes((*cut.path, b), child) for b, child in enumerate(node.children)), 2)
        work = [
            Work("b", log2(choices), cut.other),
            Work("L(T)", cut.other + len(node.children) * naming + branches, cut.as_is),
            Work("L(t)", naming + classes(cut.path, node), cut.as_leaf, f"{self.sign}L(T)", self.here),
        ]
        why = tr(
            "To send these rows' classes takes {leaf} bits with one leaf, and {split} with this split. Of those, "
            "{test} say which of the d attributes and c cuts it uses.",
            leaf=cut.as_leaf,
            split=cut.as_is,
            test=cut.other,
        )
        outcome = tr("That is no gain, so the node stays a leaf.") if self.pruned else tr("The split stays.")
        symbols = [r"L(t)=\log_2K+nH", r"L(T)=b+\Sigma_i\,L(t_i),\quad b=\log_2(d\,c)"]
        told = self._told(join(why, outcome), symbols, work, tr("Bits"), counts=False)
        heading = tr("Split {place}?", place=self.picture.words.place(cut.tree, cut.path))
        return replace(told, heading=heading, line=Code.BITS)
