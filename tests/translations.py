"""`python -m tests.translations` brings the .po files into line with the source, and lists what is untranslated."""

import ast
from collections import defaultdict
from pathlib import Path

from babel.messages.catalog import Catalog
from babel.messages.pofile import write_po

import mllab
from mllab.paths import RESOURCES
from mllab.text.messages import translations

PACKAGE = Path(mllab.__file__).parent
FOLDER = RESOURCES / "translations" / "zh"


def messages():
    """Each template, with its plural (or None) and the folders that use it."""
    found = {}
    for path in sorted(PACKAGE.rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Call) and getattr(node.func, "id", "") in ("tr", "trn"):
                texts = [ast.literal_eval(argument) for argument in node.args[: 1 + (node.func.id == "trn")]]
                found.setdefault(texts[0], ([*texts, None][1], set()))[1].add(path.parent.relative_to(PACKAGE).parts)
    return found


def home(folders):
    """A lesson's own messages have a file of their own, so that two lessons never edit one file."""
    names = {parts[-1] if parts[:1] == ("lessons",) else [*parts, "common"][0] for parts in folders}
    return names.pop() if len(names) == 1 else "common"


def update(known):
    catalogs = defaultdict(lambda: Catalog("zh", project="ML Lab", fuzzy=False))
    for template, (plural, folders) in messages().items():
        chinese = known.get(template, "")
        catalogs[home(folders)].add((template, plural) if plural else template, (chinese,) if plural else chinese)
    for old in FOLDER.glob("*.po"):
        old.unlink()
    for name, catalog in catalogs.items():
        for message in catalog:
            message.flags.clear()
        with (FOLDER / f"{name}.po").open("wb") as file:
            file.write(b'msgid ""\nmsgstr ""\n"Language: zh\\n"\n"Content-Type: text/plain; charset=utf-8\\n"\n')
            file.write(b'"Plural-Forms: nplurals=1; plural=0;\\n"\n\n')
            write_po(file, catalog, width=None, omit_header=True, sort_output=True)
    return [template for template in messages() if not known.get(template)]


if __name__ == "__main__":
    print("\n".join(update(translations("zh"))) or "Everything is translated.")
