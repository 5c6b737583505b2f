"""`python -m tools.gallery [ROOT]` writes the lesson reference from the catalogue: an index, and a page a family.

Its pictures are those of the app's own gallery, in resources/thumbnails.
"""

import re
from argparse import ArgumentParser
from collections.abc import Iterable, Sequence
from pathlib import Path

from PySide6.QtGui import QImage

from mllab import catalogue
from mllab.catalogue import Entry
from mllab.documents.experiment import Experiment
from mllab.documents.saved import Saved
from mllab.export.picture import SHEET, step_picture
from mllab.lessonkit.about import PREPARATION, About, load_about
from mllab.lessonkit.parameters import Line, Parameter
from mllab.plots.layout import GAP
from mllab.plots.style import LIGHT, Style
from mllab.runs.recorder import Recording
from mllab.text import Words, number, say

ROOT, FOLDER = Path(__file__).parents[1], Path("docs", "reference")
PICTURES = "../../resources/thumbnails"  # as the pages link to them
STYLE, WIDTH, HEIGHT, QUALITY = Style(LIGHT, 11, "en"), 600, 440, 60
# A picture is of the last step, unless the first of one of these phases says more.
PHASES = {
    "workflow": "clean",
    "wasserstein": "move",
    "kernel-trick": "cut",
    "ridge-lasso": "solved",
    "ga": "crossover",
    "pso": "steer",
    "cmaes": "covariance",
    "hmm": "expect",
    "apriori": "prune",
    "convolution": "slide",
}
NOTICE = "<!-- Written by `make gallery` from each lesson's about.py. Edit that, not this. -->"
TAKES = {
    "points": "Points",
    "pair": "The two drawn columns",
    "anything": "Any table",
    "classes": "Points with classes",
    "table": "A table with classes; columns may be nominal",
    "values": "Points with a number to predict",
}
LONGEST_DEFAULT = 40  # characters


def write_gallery(root: Path, entries: Sequence[Entry] = catalogue.ENTRIES, only: Sequence[str] = ()) -> None:
    """With `only`, the other lessons keep the pictures that they have."""
    folder = root / FOLDER
    thumbnails = (folder / PICTURES).resolve()
    pictured = [catalogue.entry(name) for name in only] or entries
    pictures = {entry.id: picture(entry) for entry in pictured}  # first, so that a failed run spoils nothing
    for made in (folder, thumbnails):
        made.mkdir(parents=True, exist_ok=True)
    for old in thumbnails.glob("*.webp"):
        if old.stem not in {entry.id for entry in entries}:
            old.unlink()
    for name, image in pictures.items():
        if not image.save(str(path := thumbnails / f"{name}.webp"), quality=QUALITY):
            raise OSError(f"cannot write {path}")
    families = {family: own for family in catalogue.FAMILIES if (own := [e for e in entries if e.family == family])}
    _write(folder / "README.md", index(families))
    for family, own in families.items():
        _write(
            folder / f"{family}.md",
            [
                f"# {_plain(catalogue.FAMILIES[family])}",
                "[All lessons](README.md)",
                *(block for entry in own for block in section(entry, entries)),
            ],
        )


def picture(entry: Entry) -> QImage:
    """The panels of the lesson's default run, without the explanation beside them."""
    recording = Recording(Experiment.start(entry.id)).finish()
    if recording.ending and recording.ending.name in ("failed", "unsuitable"):
        raise RuntimeError(f"{entry.id}: {recording.ending.details or say(recording.ending.message)}")
    phases = [state.phase for state in recording.states]
    step = phases.index(PHASES[entry.id]) if entry.id in PHASES else len(phases) - 1
    size = (WIDTH + round(STYLE.px(SHEET)) + round(STYLE.px(GAP)), HEIGHT)
    return step_picture(recording, Saved(recording.experiment, step), size, STYLE).copy(0, 0, WIDTH, HEIGHT)


def index(families: dict[str, list[Entry]]) -> list[str]:
    blocks = [
        "# Lesson reference",
        "Open a lesson with `mllab --lesson ID`, or run it with `mllab run ID --set NAME=VALUE`.",
        "[Lessons](../lessons.md) gives the conventions that each follows, and what it is tested against.",
    ]
    for family, entries in families.items():
        cells = [_thumbnail(entry) for entry in entries]
        cells += [""] * (-len(cells) % 4)
        blocks += [
            f"## {_plain(catalogue.FAMILIES[family])}",
            _table([""] * 4, [cells[i : i + 4] for i in range(0, len(cells), 4)]),
        ]
    return [
        *blocks,
        "## Preparing data",
        "Every lesson that takes data also has these parameters.",
        _parameters(PREPARATION),
    ]


def _thumbnail(entry: Entry) -> str:
    image = f'<img src="{PICTURES}/{entry.id}.webp" width="200" alt="">'
    return f"[{image}<br>{_plain(entry.title)}]({entry.family}.md#{entry.id})"


def section(entry: Entry, entries: Sequence[Entry] = catalogue.ENTRIES) -> list[str]:
    about = load_about(entry)
    card = about.card
    facts = {
        "Input": _input(about),
        "Strengths": _plain(card.strengths),
        "Limits": _plain(card.limits),
        "Cost": _plain(card.cost),
        "Origin": _plain(card.origin),
    }
    for name, other in zip(("Previous", "Next"), catalogue.neighbours(entry.id), strict=True):
        facts |= {name: f"[{_plain(other.title)}]({other.family}.md#{other.id})"} if other and other in entries else {}
    presets = [[f"`{p.id}`", f"**{_plain(p.title)}.** {_plain(p.note)}"] for p in about.presets]
    return [
        f"## {entry.id}",
        f"**{_plain(entry.title)}** · {_plain(entry.title, 'zh')}",
        f"![{_plain(entry.title)}]({PICTURES}/{entry.id}.webp)",
        _plain(card.idea),
        "\n".join(f"- **{name}:** {fact}" for name, fact in facts.items()),
        *([_parameters(about.own_parameters)] if about.own_parameters else []),
        _table(["Preset", "What it shows"], presets),
    ]


def _input(about: About) -> str:
    if about.takes == "nothing":
        return "Its parameters alone, within the ranges below."
    needs = "".join(f" Used only with `{name}={value}`." for name, value in about.uses_data_with.items())
    wide = " with two or more numeric columns" * (about.takes == "points" and about.least_columns > 1)
    matrix = ", or a matrix of distances" * about.takes_distances
    return f"{TAKES[about.takes]}{wide}{matrix}; at most {number(about.max_rows)} training rows.{needs}"


def _parameters(parameters: Iterable[Parameter]) -> str:
    return _table(
        ["Parameter", "Default", "Values", "Meaning"],
        [[f"`{p.name}`", _default(p), _plain(p.expected()), _meaning(p)] for p in parameters],
    )


def _default(parameter: Parameter) -> str:
    typed = parameter.typed(parameter.default)
    typed = " ".join((typed if isinstance(parameter, Line) else typed.lower()).split())
    return _plain(typed[:LONGEST_DEFAULT] + "…" * (len(typed) > LONGEST_DEFAULT)) or "none"


def _meaning(parameter: Parameter) -> str:
    needs = [
        f" Only with `{name}` {' or '.join(_plain(str(v).lower()) for v in values)}."
        for name, values in parameter.when.items()
    ]
    return _plain(parameter.help) + "".join(needs)


def _plain(words: Words, language: str = "en") -> str:
    """Words that Markdown will not read as markup."""
    return re.sub(r"([\\`*_\[\]<>|$&~])", r"\\\1", " ".join(say(words, language).split()))


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (header, ["---"] * len(header), *rows))


def _write(path: Path, blocks: Sequence[str]) -> None:
    path.write_text("\n\n".join([NOTICE, *blocks]) + "\n", encoding="utf-8")


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("root", nargs="?", type=Path, default=ROOT)
    parser.add_argument("--only", nargs="+", default=(), metavar="ID", help="picture these lessons alone")
    options = parser.parse_args()
    write_gallery(options.root, only=options.only)
