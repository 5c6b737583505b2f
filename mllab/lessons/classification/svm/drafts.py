"""During a drag, SMO goes on from the last solution, which is nearly right. The recorded run still starts from 0."""

from itertools import islice

import numpy as np

from mllab.arrays import Floats
from mllab.lessons.classification.svm.algorithm import Phase, Problem, State, smo
from mllab.maths.kernels import Kernel

NEAR = 0.001  # of P: the optimum lies between W and P, so their gap says how near it is
MOST_PAIRS, LOOK_EVERY = 500, 10


class Drafts:
    def __init__(self) -> None:
        self._y: Floats = np.empty(0)
        self._shares: Floats = np.empty(0)  # β / C, which suits any C

    def remember(self, state: State) -> None:
        shares = state.now.beta / state.problem.C
        if (np.abs(shares) <= 1).all():  # a student's own functions may have led anywhere
            self._y, self._shares = state.problem.y, shares

    def of(self, problem: Problem, kernel: Kernel) -> State | None:
        """None if the last solution was for other rows, or is too far off."""
        if not np.array_equal(problem.y, self._y):
            return None
        for now in islice(smo(problem.X, problem.y, kernel, problem.C, self._shares * problem.C), MOST_PAIRS):
            if now.optimal or now.t % LOOK_EVERY == 0:
                self.remember(state := State(Phase.CONVERGED, (), problem, now._replace(t=now.t + 1), now))
                if now.optimal or abs(state.primal - state.dual) <= NEAR * state.primal:
                    return state
        return None
