"""What differs on Windows and macOS, played here."""

import sys
from pathlib import Path

import pytest

from mllab import disk
from mllab.app import keys
from mllab.cli import main
from mllab.text import InputError, say
from tests.helpers import run


def held_for(monkeypatch, tries):
    replace, left = Path.replace, iter(range(tries))

    def refusing(draft, target):
        if next(left, None) is not None:
            raise PermissionError(13, "Access is denied")
        return replace(draft, target)

    monkeypatch.setattr(Path, "replace", refusing)
    monkeypatch.setattr(disk.time, "sleep", lambda seconds: None)


def test_a_file_that_is_held_for_a_moment_is_still_saved(tmp_path, monkeypatch):
    held_for(monkeypatch, 3)
    with disk.writing(tmp_path / "a") as file:
        file.write(b"new")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"new"]


def test_a_file_that_stays_held_is_left_whole_with_a_message(tmp_path, monkeypatch):
    (tmp_path / "a").write_bytes(b"old")
    held_for(monkeypatch, 1000)
    with pytest.raises(InputError) as refusal, disk.writing(tmp_path / "a") as file:
        file.write(b"new")
    assert "virus scanner" in say(refusal.value.message)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


def test_a_folder_that_denies_writing_is_refused_before_any_temporary_file(tmp_path, monkeypatch):
    def denied(*_, **__):
        raise PermissionError(13, "Access is denied")

    monkeypatch.setattr(Path, "touch", denied)
    monkeypatch.setattr(disk, "TemporaryFile", lambda **_: pytest.fail("on Windows, this would spin"))
    with pytest.raises(InputError) as refusal, disk.writing(tmp_path / "a"):
        pass
    assert "permission is denied" in say(refusal.value.message)


def test_without_pyav_a_film_is_refused_and_a_picture_is_made(tmp_path, monkeypatch, capsys, qapp):
    monkeypatch.setitem(sys.modules, "av", None)
    assert main(["export", "kmeans", "--out", str(tmp_path / "a.gif")]) == 2
    assert "Films need PyAV" in capsys.readouterr().err
    assert main(["export", "kmeans", "--out", str(tmp_path / "a.png")]) == 0
    assert not (tmp_path / "a.gif").exists()


def test_without_calamine_a_spreadsheet_is_refused_with_a_way_round(tmp_path, monkeypatch, capsys):
    import openpyxl

    openpyxl.Workbook().save(tmp_path / "a.xlsx")
    monkeypatch.setitem(sys.modules, "python_calamine", None)
    assert main(["info", str(tmp_path / "a.xlsx")]) == 2
    assert "Save the sheet as CSV" in capsys.readouterr().err


def test_without_rjieba_chinese_is_cut_into_characters_and_says_so(monkeypatch):
    monkeypatch.setitem(sys.modules, "rjieba", None)
    chinese, english = run("cooccurrence", preset="chinese"), run("cooccurrence")
    assert {len(word) for word in chinese.result()["words"]} == {1}
    assert ["rjieba" in " ".join(map(say, r.frame(0).notes)) for r in (chinese, english)] == [True, False]


def test_on_macos_no_shortcut_is_the_systems(monkeypatch, qapp):
    monkeypatch.setattr(sys, "platform", "darwin")
    assert [keys.shortcut(key).toString() for key in ("F11", "Ctrl+M", "Ctrl+K")] == ["Meta+Ctrl+F", "Ctrl+I", "Ctrl+K"]


def test_no_message_spells_out_a_shortcut():
    from mllab.text.messages import translations

    assert not [text for text in translations("zh") if any(f"{key}+" in text for key in ("Ctrl", "Alt", "Shift"))]


def test_every_library_that_pyav_carries_has_a_notice():
    import av

    from tools.app import notices

    folder = Path(av.__file__).parent
    carried = [*folder.parent.glob("av.libs/*"), *folder.glob(".dylibs/*")]
    assert carried and notices.unnoticed([*carried, folder.parent / "av.libs" / "libnew.so"]) == ["libnew.so"]
