"""File names for students that are safe, and different from each other, on Windows, macOS and Linux."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from itertools import count

from mllab.data.reading.class_list import Student
from mllab.documents.saved import SUFFIX

LONGEST = 100  # bytes, which leaves most of a Windows path for the folders
_FORBIDDEN = re.compile(r'[<>:"/\\|?*\x00-\x1f\x7f\u200e\u200f\u202a-\u202e\u2066-\u2069]')
_DEVICE = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) *(\.|$)", re.IGNORECASE)


def folded(name: str) -> str:
    """Two names with the same are one file on some system."""
    return unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", name).upper().casefold())


def safe(name: str) -> str:
    """It is also neither hidden, nor taken for a flag, a formula or a key."""
    stem = _FORBIDDEN.sub("_", name).encode()[:LONGEST].decode(errors="ignore").strip(" .")
    stem = re.sub(r"^[-=+@~＝＋－＠]|\.(?=key$)", "_", stem, flags=re.IGNORECASE)
    return f"_{stem}" if not stem or _DEVICE.match(stem) else stem


def told_apart(students: Sequence[Student]) -> list[str]:
    """Each one's name; for namesakes, with the first other cell that differs among them all, or else a number."""
    alike = defaultdict(list)
    for i, student in enumerate(students):
        alike[folded(student.name)].append(i)
    names = [student.name for student in students]
    for group in (group for group in alike.values() if len(group) > 1):
        columns = zip(*(students[i].details for i in group), strict=True)
        numbers = tuple(str(n) for n in range(1, len(group) + 1))
        endings = next((cells for cells in columns if all(cells) and len(set(cells)) == len(group)), numbers)
        for i, ending in zip(group, endings, strict=True):
            names[i] += f" - {ending}"
    return names


def file_names(names: Sequence[str]) -> list[str]:
    """Never "name (2)", which is what a browser calls a second download."""
    taken: dict[str, str] = {}
    for stem in map(safe, names):
        tries = (stem if n == 1 else f"{stem} - {n}" for n in count(1))
        free = next(name for name in tries if folded(name) not in taken)
        taken[folded(free)] = free + SUFFIX
    return list(taken.values())
