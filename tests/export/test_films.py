import subprocess
import sys
from io import BytesIO
from itertools import islice

import av
import numpy as np
import pytest
from PySide6.QtGui import QImage, QImageReader

from mllab import progress
from mllab.cli import main
from mllab.documents.experiment import Experiment
from mllab.runs.recorder import Recording
from mllab.text import say


def rgb(image):
    image = image.convertToFormat(QImage.Format.Format_RGBX8888)
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3].astype(int)


def gif_frames(path):
    """Read by Qt, which shares no code with the writer."""
    reader = QImageReader(str(path))
    return [(rgb(reader.read()), reader.nextImageDelay()) for _ in range(reader.imageCount())]


def test_a_gif_glides_from_each_step_to_the_next(export):
    frames = gif_frames(export("kmeans --steps 2:3 --size 640x360 --bare", "a.gif"))
    assert sum(delay for _, delay in frames) == 2 * 1200 + 1000
    ends = [rgb(QImage(str(export(f"kmeans --step {step} --size 640x360 --bare", "a.png")))) for step in (2, 3)]
    away = np.array([[np.abs(frame - end).mean() for end in ends] for frame, _ in frames])
    assert away[0, 0] < 0.3 and away[-1, 1] < 0.3
    assert away[len(frames) // 2].min() > 0.6  # a picture that is neither step


def test_a_film_has_each_steps_caption(export):
    frames = gif_frames(export("kmeans --steps 1:3 --size 640x360 --speed 32", "a.gif"))
    strips = [frame[-40:-8, :400] for frame, _ in frames]
    assert len({strip.tobytes() for strip in strips}) == 3 and all(strip.min() < 100 for strip in strips)


@pytest.mark.parametrize("language, a_second", [("en", 17), ("zh", 7)])
def test_each_caption_stays_long_enough_to_read(export, language, a_second):
    frames = gif_frames(export(f"kmeans --steps 1:3 --size 320x200 --lang {language}", "a.gif"))
    run = Recording(Experiment.start("kmeans")).finish()
    captions = [say(run.explain(step).caption, language) for step in range(3)]
    rests = [delay / 1000 for _, delay in frames if delay > 40]
    for rest, caption in zip(rests, captions, strict=True):
        signs = sum(language == "en" or not sign.isascii() for sign in caption)
        assert 1.3 < signs / a_second - 0.1 < rest < len(caption) / a_second + 2


def test_a_given_speed_sets_the_time_of_every_step(export):
    frames = gif_frames(export("kmeans --steps 1:3 --size 320x200 --speed 1", "a.gif"))
    assert sum(delay for _, delay in frames) == 3 * 1200 + 1000


def test_an_mp4_plays_before_it_has_all_loaded(export):
    whole = export("kmeans --steps 1:6 --size 640x360 --speed 2", "a.mp4").read_bytes()
    with av.open(BytesIO(whole[: len(whole) * 3 // 4])) as film:
        assert len(list(islice(film.decode(video=0), 10))) == 10


def test_an_mp4_of_a_comparison_is_true_to_its_colours(export):
    line = "three.mllab --theme dark --bare --size"
    with av.open(export(f"{line} 641x361 --steps 3:4 --speed 4", "a.mp4")) as film:
        assert film.streams.video[0].codec_context.name == "h264"
        frames = [frame.to_ndarray(format="rgb24") for frame in film.decode(video=0)]
    assert len(frames) == 2 * 8 + 25
    assert np.abs(frames[-1] - rgb(QImage(str(export(f"{line} 640x360 --step 4", "a.png"))))).mean() < 3


@pytest.mark.parametrize("name", ["a.gif", "a.mp4", "a.html", "a.pdf"])
def test_an_interrupted_export_changes_nothing(export, tmp_path, monkeypatch, name):
    def interrupt(share):
        if share > 0.25:
            raise KeyboardInterrupt

    (tmp_path / name).write_text("old")
    before = set(tmp_path.iterdir())
    monkeypatch.setattr(progress, "reached", interrupt)
    assert main(["export", "kmeans", "--size", "320x200", "--out", name, *["--handout"] * (name == "a.pdf")]) == 130
    assert set(tmp_path.iterdir()) == before and (tmp_path / name).read_text() == "old"


def test_a_killed_export_changes_nothing(tmp_path):
    (tmp_path / "a.gif").write_text("old")
    dying = (
        "import os, sys, mllab.cli, mllab.progress;"
        "mllab.progress.reached = lambda share: share > 0.4 and os._exit(9);"
        "mllab.cli.main(['export', 'kmeans', '--size', '320x200', '--out', sys.argv[1]])"
    )
    assert subprocess.run([sys.executable, "-c", dying, tmp_path / "a.gif"], check=False).returncode == 9
    assert [path.name for path in tmp_path.iterdir()] == ["a.gif"] and (tmp_path / "a.gif").read_text() == "old"


@pytest.mark.skipif(sys.platform != "linux", reason="it limits the size of files as Linux does")
@pytest.mark.parametrize("name, share", [("a.gif", 0.3), ("a.mp4", 0.005), ("a.mp4", 0.3), ("a.mp4", 0.99)])
def test_a_disk_that_fills_up_gets_one_plain_line(export, tmp_path, name, share):
    """At once, midway, or as the index is moved to the front."""
    line = "kmeans --steps 1:4 --size 640x360 --speed 2"
    room = int(share * export(line, name).stat().st_size)
    (folder := tmp_path / "full").mkdir()
    cramped = (
        "import resource, sys, mllab.cli;"
        f"resource.setrlimit(resource.RLIMIT_FSIZE, ({room}, {room}));"
        "sys.exit(mllab.cli.main(sys.argv[1:]))"
    )
    command = [sys.executable, "-B", "-c", cramped, "export", *line.split(), "--out", folder / name]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1), done.stderr
    assert "too large" in done.stderr and not list(folder.iterdir())


def test_a_folder_that_is_not_there_gets_one_plain_line(export, capsys):
    assert main(["export", "kmeans", "--out", "gone/a.mp4"]) == 2
    assert capsys.readouterr().err.count("\n") == 1
