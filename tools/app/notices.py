"""The licences of what the built app holds, gathered from the files that went into it."""

import json
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib.metadata import Distribution, distributions
from pathlib import Path
from typing import Any

from ziafont import Font

LICENCE_FILE = re.compile(r"(licen[cs]e|copying|notice)(?!.*\.pyc?$)", re.IGNORECASE)
TEXTS = Path(__file__).with_name("licences")  # what the packages' own files leave out
RULE = "=" * 100


def write(path: Path, sources: list[str]) -> Path:
    files = {Path(source) for source in sources if source}
    if unknown := unnoticed(files):
        raise SystemExit(f"{TEXTS / 'libraries'} has no notice for {', '.join(unknown)}.")
    parts = [
        *_texts(TEXTS),
        (f"Python {sys.version.split()[0]}", _python()),
        *sorted(_packages(files)),
        *_texts(TEXTS / "libraries"),
        *_fonts(files),
        *_system_libraries(files),
        *_texts(TEXTS / "texts"),
    ]
    path.write_text("".join(f"{RULE}\n{name}\n{RULE}\n\n{text}\n\n" for name, text in parts), encoding="utf-8")
    return path


def unnoticed(files: Iterable[Path]) -> list[str]:
    """PyAV's wheels hold no terms for their libraries. Ours are named after the starts of those files' names."""
    known = tuple(word for notice in (TEXTS / "libraries").iterdir() for word in notice.stem.split())
    carried = (file for file in files if file.parent.name == "av.libs" or file.parent.parts[-2:] == ("av", ".dylibs"))
    return sorted(file.name for file in carried if not file.name.removeprefix("lib").startswith(known))


def _texts(folder: Path) -> list[tuple[str, str]]:
    return [(text.stem, _text(text)) for text in sorted(folder.glob("*.txt"))]


def _text(path: object) -> str:
    return Path(str(path)).read_text(encoding="utf-8", errors="replace")


def _python() -> str:
    folder = Path(sys.base_prefix if sys.platform == "win32" else sysconfig.get_path("stdlib"))
    return _text(min(folder.glob("LICENSE*.txt")))


def _fonts(files: set[Path]) -> Iterator[tuple[str, str]]:
    for font in sorted(file for file in files if file.suffix == ".ttf"):
        names = Font(font).info.names
        yield names.name, f"{names.copyright}\n\n{names.license}"


def _packages(files: set[Path]) -> Iterator[tuple[str, str]]:
    for package in distributions():
        if package.name != "mllab" and any(Path(str(file.locate())) in files for file in package.files or ()):
            yield f"{package.name} {package.version}", "\n\n".join(_terms(package))


def _terms(package: Distribution) -> Iterator[str]:
    for field, value in package.metadata.json.items():
        for line in [value] if isinstance(value, str) else value:
            if field in ("license", "license_expression", "home_page", "project_url") or line.startswith("License ::"):
                yield line
    yield from (_text(file.locate()) for file in package.files or () if LICENCE_FILE.match(file.name))
    for bill in (file for file in package.files or () if file.name.endswith(".cyclonedx.json")):
        yield "\n".join(["Compiled into it:", *map(_component, json.loads(_text(bill.locate()))["components"])])


def _component(part: dict[str, Any]) -> str:
    """One line of a Rust wheel's bill of materials."""
    terms = " AND ".join(each.get("expression") or each["license"].get("id", "") for each in part.get("licenses", ()))
    return f"{part['name']} {part['version']}: {terms}. {part.get('author', '')}".rstrip()


def _system_libraries(files: set[Path]) -> Iterator[tuple[str, str]]:
    """Debian and Ubuntu know which package each came from, and keep its terms."""
    names = [f"*/{file.name}" for file in files if file.parts[1:2] in (("lib",), ("usr",)) and ".so" in file.name]
    if not (names and shutil.which("dpkg-query")):
        return
    owners = subprocess.run(["dpkg-query", "--search", *names], capture_output=True, text=True).stdout
    for package in sorted({line.partition(":")[0] for line in owners.splitlines()}):
        if (terms := Path("/usr/share/doc", package, "copyright")).exists():
            yield package, _text(terms)
    for terms in sorted(Path("/usr/share/common-licenses").iterdir()):  # which those refer to
        if not terms.is_symlink():
            yield terms.name, _text(terms)
