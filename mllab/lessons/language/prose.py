"""From a text to sentences of numbered words."""

import re
import unicodedata
from collections import Counter

import numpy as np

from mllab.lessonkit.endings import Remedy, Unsuitable, example
from mllab.lessonkit.job import Job
from mllab.lessons.language.choices import CORPUS, SEGMENT, VOCABULARY
from mllab.optional import ABSENT, installed
from mllab.text import listed, tr

HAN = "\u3400-\u9fff"
_WORD = re.compile(rf"[{HAN}]+|[^\W_{HAN}]+(?:(?:'|\.(?=\d))[^\W_{HAN}]+)*")
_END = re.compile(r"[!?。;]|\.(?!\d)|\n\s*\n")
USE_EXAMPLE = example(CORPUS)


def words_of(text: str, by_character: bool) -> list[str]:
    found: list[str] = []
    for run in _WORD.findall(unicodedata.normalize("NFKC", text).lower().replace("’", "'")):
        if not re.match(f"[{HAN}]", run):
            found.append(run)
        elif by_character:
            found += run
        else:
            import rjieba  # it loads a dictionary, which English does without

            found += rjieba.cut(run)
    return found


def sentences_of(text: str, by_character: bool) -> list[list[str]]:
    """In a text with full stops, a line's end is only where it was wrapped. In one without, it ends a sentence."""
    text = "\n".join(unicodedata.normalize("NFKC", text).splitlines())
    if re.search(r"[!?。]|\.(?!\d)", text):
        parts = _END.split(re.sub(rf"(?<=[{HAN}])\n(?=[{HAN}])", "", text))
    else:
        parts = text.split("\n")
    return [words for part in parts if (words := words_of(part, by_character))]


class Prose:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.by_character = job.value(SEGMENT) == "characters"
        if not self.by_character and not installed("rjieba") and re.search(f"[{HAN}]", job.value(CORPUS)):
            self.by_character = True
            job.notes.append(ABSENT["rjieba"])
        found = sentences_of(job.value(CORPUS), self.by_character)
        counts = Counter(word for sentence in found for word in sentence)
        common = dict(counts.most_common(int(job.value(VOCABULARY))))
        self.words = [word for word in counts if word in common]  # in order of first appearance
        self.index = {word: i for i, word in enumerate(self.words)}
        self.counts = np.array([counts[word] for word in self.words])
        kept = ([self.index[word] for word in sentence if word in common] for sentence in found)
        self.sentences = [np.array(sentence) for sentence in kept if len(sentence) > 1]
        if len(self.words) < 2 or not self.sentences:
            message = tr(
                "The text needs at least two different words, and a sentence with two words of the vocabulary."
            )
            raise Unsuitable(message, Remedy(USE_EXAMPLE.label, {**USE_EXAMPLE.values, "vocabulary": 300}))
        if len(common) < len(counts):
            job.notes.append(tr("The {n} rarest words are left out.", n=len(counts) - len(common)))

    def find(self, typed: str, parameter: str) -> list[int]:
        exact = typed.strip().lower()
        words = [exact] if exact in self.index else words_of(typed, self.by_character)
        if unknown := next((word for word in words if word not in self.index), None):
            message = tr(
                "“{word}” is not in the vocabulary. It has words such as {some}.",
                word=unknown,
                some=listed(self.words[:6]),
            )
            raise Unsuitable(message, Remedy(tr("Let the lesson choose"), {parameter: ""}))
        return [self.index[word] for word in words]

    def focus(self, typed: str) -> int:
        """The typed word, or else the first that makes up less than a tenth of the text."""
        self.job.offer("word", sorted(self.words))
        found = self.find(typed, "word")
        if len(found) > 1:
            raise Unsuitable(
                tr("Type one word, not {n}.", n=len(found)), Remedy(tr("Let the lesson choose"), {"word": ""})
            )
        word = found[0] if found else int((self.counts < self.counts.sum() / 10).argmax())
        self.job.chose("word", self.words[word])
        return word
