"""Key functions: those that a starter file asks the student to write. docs/adding-a-lesson.md says how to mark one."""

from collections.abc import Callable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from functools import wraps
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Key:
    function: Callable[..., Any]
    axes: tuple[str, ...]  # what the result's axes count, for messages
    picks: str  # the result is the number of one of these
    by: Callable[..., Any] | None  # from the arguments, what each choice is worth. Of equals, any may be picked
    core: tuple[int, ...]  # the axes that the student sees of the first arguments. Further ones are looped over
    unordered: bool  # the result is a set
    edges: Sequence[tuple[Any, ...]]  # arguments that a run seldom brings, with lists for arrays

    @property
    def name(self) -> str:
        return self.function.__name__


# It is given a key function, its arguments and our answer, and returns the answer to go on with.
substitute: ContextVar[Callable[[Key, tuple[Any, ...], Any], Any] | None] = ContextVar("substitute", default=None)


def key(
    *axes: str,
    picks: str = "",
    by: Callable[..., Any] | None = None,
    core: tuple[int, ...] = (),
    unordered: bool = False,
    edges: Sequence[tuple[Any, ...]] = (),
) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """Its name, its arguments and their meaning are public: students' files depend on them."""

    def mark(function: Callable[P, T]) -> Callable[P, T]:
        marked, names = Key(function, axes, picks, by, core, unordered, edges), function.__code__.co_varnames

        @wraps(function)
        def call(*arguments: P.args, **named: P.kwargs) -> T:
            answer = function(*arguments, **named)
            if (student := substitute.get()) is None:
                return answer
            return student(marked, (*arguments, *(named[name] for name in names if name in named)), answer)

        vars(call)["key"] = marked
        return call

    return mark


def same_as(answer: T, function: Callable[..., Any], *arguments: Any) -> T:
    """An answer that was found a quicker way than by this key function, whose place a student's may take."""
    student = substitute.get()
    return answer if student is None else student(key_of(function), arguments, answer)


def key_of(function: Callable[..., Any]) -> Key:
    marked: Key = vars(function)["key"]
    return marked
