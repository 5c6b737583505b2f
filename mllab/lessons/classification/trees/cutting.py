"""Which of a pruning's judgements get a step."""

from collections.abc import Generator

from mllab.maths.history import checkpoints
from mllab.maths.trees.nodes import Node
from mllab.maths.trees.pruning import Cut, Pruning

FEW, SHOWN = 14, 30


def abridged(pruning: Pruning) -> Generator[Cut | None, None, Node]:
    """Every judgement on a small tree; on a large one, a few that keep and a spread of those that cut."""
    cuts = []
    while True:
        try:
            cuts.append(next(pruning))
        except StopIteration as end:
            pruned: Node = end.value
            break
        yield None
    changes = [i for i, cut in enumerate(cuts) if cut.phase != "keep"]
    keeps = [i for i, cut in enumerate(cuts) if cut.phase == "keep"]
    shown = {changes[-n] for n in checkpoints(len(changes), SHOWN)} | {*keeps[: FEW if len(cuts) <= FEW else 3]}
    yield from (cuts[i] for i in sorted(shown))
    return pruned
