"""A message is an English template plus values. It is translated only when shown."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from numbers import Real
from pathlib import Path
from typing import cast

from mllab.paths import RESOURCES
from mllab.text.numbers import number

LANGUAGES = {"en": "English", "zh": "简体中文"}


@dataclass(frozen=True)
class Text:
    template: str
    values: tuple[tuple[str, object], ...] = ()
    plural: str | None = None  # the English template for n != 1

    def with_values(self, **values: object) -> "Text":
        return Text(self.template, (*self.values, *values.items()), self.plural)


@dataclass(frozen=True)
class Joined:
    parts: tuple["Words", ...]
    separators: tuple[str, str]  # English, Chinese


# A plain str is never translated: it is a number, a symbol or the user's own text.
Words = Text | Joined | str


class InputError(Exception):
    """Something the user gave cannot be used. The message names the cause."""

    def __init__(self, message: Words) -> None:
        super().__init__(message)
        self.message = message

    def __str__(self) -> str:
        return say(self.message)


def tr(template: str, /, **values: object) -> Text:
    return Text(template, tuple(values.items()))


def trn(singular: str, plural: str, /, n: int, **values: object) -> Text:
    return Text(singular, (("n", n), *values.items()), plural)


def join(*sentences: Words | None) -> Text:
    """Sentences in a row, skipping the absent ones."""
    return Text("{all}", (("all", Joined(tuple(s for s in sentences if s), (" ", ""))),))


def listed(items: Iterable[Words]) -> Joined:
    return Joined(tuple(items), (", ", "、"))


def few(items: Sequence[Words], most: int = 4) -> Words:
    """The first of a long list, and how many more there are."""
    if len(items) <= most + 1:
        return listed(items)
    return tr("{first} and {n} more", first=listed(items[:most]), n=len(items) - most)


def quoted(name: str) -> str:
    """A class, column or value in running text, so that one named 0 is not read as a number."""
    return f"“{name}”"


def dotted(*parts: Words) -> Joined:
    return Joined(parts, (" · ", " · "))


def say(words: object, language: str = "en") -> str:
    if isinstance(words, str):
        return words
    if isinstance(words, Joined):
        return words.separators[language == "zh"].join(say(p, language) for p in words.parts)
    if isinstance(words, Text):
        values = dict(words.values)
        english = words.plural if words.plural and values["n"] != 1 else words.template
        template = translations(language).get(words.template, english)
        return template.format_map({name: say(v, language) for name, v in values.items()})
    return number(cast(float, words)) if isinstance(words, Real) else str(words)


def catalogues(language: str) -> list[Path]:
    return sorted((RESOURCES / "translations" / language).glob("*.po"))


@cache
def translations(language: str) -> dict[str, str]:
    return {source: target for path in catalogues(language) for source, target in translations_in(path).items()}


@cache
def translations_in(path: Path) -> dict[str, str]:
    from babel.messages.pofile import read_po  # slow to import, and English does without

    found: dict[str, str] = {}
    with path.open("rb") as file:
        for message in read_po(file):
            source, target = message.id, message.string
            if source and target:
                key = source if isinstance(source, str) else source[0]
                found[key] = target if isinstance(target, str) else target[0]
    return found
