"""What a student's file and a key have in common."""

from collections.abc import Iterator

import msgspec

from mllab.text import LANGUAGES, Words, say, tr
from mllab.text.messages import Joined

# Words are stored as they read, so that no later change of a message can alter a problem.
Said = str | dict[str, str]  # by language, unless it is the same in all
DAMAGED = tr("“{name}” is damaged or cut short ({error}).")


def said(words: Words) -> Said:
    texts = {language: say(words, language) for language in LANGUAGES}
    return texts if len(set(texts.values())) > 1 else texts["en"]


def worded(stored: Said) -> Words:
    if isinstance(stored, str):
        return stored
    english = stored.get("en", "")
    return Joined(("", ""), (english, stored.get("zh", english)))  # all separator, which goes by language


def listing(kind: str, version: int, content: msgspec.Struct) -> Iterator[bytes]:
    """A line for each field, and for each item of the last."""
    *head, (last, items) = {"format": kind, "version": version, **msgspec.structs.asdict(content)}.items()
    yield b"{\n"
    yield from (b'  "%s": %s,\n' % (name.encode(), msgspec.json.encode(value)) for name, value in head)
    yield b'  "%s": [\n    %s\n  ]\n}\n' % (last.encode(), b",\n    ".join(map(msgspec.json.encode, items)))
