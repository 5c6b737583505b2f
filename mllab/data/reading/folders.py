"""A folder of pictures, with a subfolder for each person."""

import re
from pathlib import Path

import numpy as np

from mllab.arrays import Floats
from mllab.data.pictures import SIDE, picture_table
from mllab.data.reading.options import Reading, Report
from mllab.progress import counted
from mllab.text import InputError, few, quoted, tr

MOST_PICTURES, MOST_PEOPLE = 1000, 100
FORMATS = ("PNG", "JPEG", "BMP", "GIF", "TIFF", "PPM")  # the last includes PGM
CLUTTER = ("thumbs.db", "desktop.ini", "__macosx")


def read_pictures(folder: Path) -> Reading:
    people = [path for path in _inside(folder) if path.is_dir()]
    if len(people) > MOST_PEOPLE:
        raise InputError(
            tr("This folder has {n} subfolders. ML Lab reads up to {most} people.", n=len(people), most=MOST_PEOPLE)
        )
    files = [path for person in people for path in _inside(person)]
    if len(files) > MOST_PICTURES:
        raise InputError(
            tr("This folder has {n} files. ML Lab reads up to {most} pictures.", n=len(files), most=MOST_PICTURES)
        )
    read = {path: _grey(path) for path in counted(files, len(files))}
    pictures = {path: grey for path, grey in read.items() if grey is not None}
    if not pictures:
        message = tr(
            "“{name}” needs a subfolder for each person, with pictures in PNG, JPEG, BMP, GIF, TIFF or PGM.",
            name=folder.name,
        )
        raise InputError(message)
    report = Report(kind="table")
    if unread := [quoted(f"{path.parent.name}/{path.name}") for path in read if path not in pictures]:
        report.warnings.append(tr("Left out, since they cannot be read as pictures: {names}.", names=few(unread)))
    if loose := [
        quoted(path.name)
        for path in _inside(folder)
        if path.suffix.lower() in {p.suffix.lower() for p in pictures} and path.is_file()
    ]:
        report.warnings.append(tr("Left out, since they are in no person's subfolder: {names}.", names=few(loose)))
    return Reading(
        picture_table(folder.resolve().name, np.array([*pictures.values()]), [path.parent.name for path in pictures]),
        report,
    )


def _inside(folder: Path) -> list[Path]:
    """In the order of a file manager, where 2 comes before 10."""
    paths = (path for path in folder.iterdir() if path.name[0] != "." and path.name.lower() not in CLUTTER)
    return sorted(paths, key=lambda path: re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.name))


def _grey(path: Path) -> Floats | None:
    """The middle square, upright, and shrunk."""
    from PIL import Image, ImageOps  # kept off the window's start-up path

    try:
        with Image.open(path, formats=FORMATS) as image:
            image.draft("L", (4 * SIDE, 4 * SIDE))
            white = 65535 if image.mode.startswith("I") else 255
            square = ImageOps.fit(ImageOps.exif_transpose(image).convert("F"), (SIDE, SIDE), Image.Resampling.BOX)
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None
    return np.rint(np.asarray(square, float) * 255 / white)
