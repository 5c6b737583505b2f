"""Face recognition, and the folders of pictures that it reads."""

import json
import shutil

import numpy as np
import pytest
from PIL import Image
from scipy.spatial.distance import cdist
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics.pairwise import additive_chi2_kernel
from sklearn.neighbors import KNeighborsClassifier

from mllab.cli import main
from mllab.data.reading import folders
from mllab.data.reading.files import read_file
from mllab.documents.saved import Saved, load, save
from mllab.lessons.classification.face_recognition.algorithm import patterns
from mllab.lessons.classification.face_recognition.faces import drawn_faces
from mllab.runs.recorder import Recording
from mllab.text import InputError, say
from tests.helpers import experiment, final, run


def pixels(data):
    return np.column_stack([data.columns[i].values for i in data.features])


def folder_of_faces(folder):
    data = drawn_faces(3, 3, seed=5)
    for row, face in enumerate(pixels(data).reshape(-1, 32, 32).astype(np.uint8)):
        (person := folder / ["Ann", "Bo", "李"][data.labels[row]]).mkdir(parents=True, exist_ok=True)
        wide = np.pad(face.repeat(2, 0).repeat(2, 1), ((0, 0), (8, 8)))
        Image.fromarray(wide).save(person / f"{8 + row % 3}.{['png', 'PGM', 'bmp'][row % 3]}")
    return data


def test_the_three_methods_equal_scikit_learn():
    data = drawn_faces(5, 7, 0.8, seed=9)
    recording, X = run("face-recognition", data, components=9), pixels(data)
    found, matches, rows = recording.result(), recording.states[-1].matches, recording.lesson.rows
    known = np.setdiff1d(np.arange(len(X)), found["test_rows"])
    Z = PCA(9, svd_solver="full").fit(X[known]).transform(X)
    F = LinearDiscriminantAnalysis().fit(Z[known], data.labels[known]).transform(Z)
    for method, codes in (("eigenfaces", Z), ("fisherfaces", F)):
        theirs, ours = cdist(codes[rows], codes[known]), matches[method].distances
        assert ours / ours.max() == pytest.approx(theirs / theirs.max(), abs=1e-4)
        nearest = KNeighborsClassifier(1).fit(codes[known], data.labels[known]).predict(codes)
        assert found["answers"][method] == [data.classes[c] for c in nearest]
    counts = matches["lbp"].codes.copy()
    assert matches["lbp"].distances == pytest.approx(-additive_chi2_kernel(counts, counts[: len(known)]))
    assert (counts.reshape(len(X), 16, 256).sum(axis=2) == 64).all()


def test_a_worked_pattern_which_light_does_not_change():
    patch = np.array([[[5, 9, 1], [4, 4, 6], [7, 2, 3]]], float)
    assert patterns(patch)[0, 1, 1] == patterns(3 * patch + 20)[0, 1, 1] == 0b11010011


def test_presets():
    usual, lit = final("face-recognition"), final("face-recognition", preset="lighting")
    assert lit["predictions"][lit["test_rows"][1]] != "A"
    assert lit["eigenfaces_accuracy"] < 0.6 and min(lit["fisherfaces_accuracy"], lit["lbp_accuracy"]) > 0.8
    assert final("face-recognition", preset="few")["test_accuracy"] < usual["test_accuracy"] - 0.1


def test_a_folder_is_read_exactly_and_saved_whole(tmp_path, capsys):
    drawn = folder_of_faces(folder := tmp_path / "class")
    (folder / "Ann" / "Thumbs.db").write_bytes(b"x")
    reading = read_file(folder)
    assert (pixels(reading.data) == pixels(drawn)).all() and not reading.report.warnings
    assert main(["run", "face-recognition", "--data", str(folder), "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)["result"]
    assert printed["predictions"] == ["Ann"] * 3 + ["Bo"] * 3 + ["李"] * 3
    save(tmp_path / "a.mllab", Saved(experiment("face-recognition", reading.data)))
    shutil.rmtree(folder)
    assert Recording(load(tmp_path / "a.mllab").experiment).finish().result() == printed


def test_a_turned_photo_and_a_deep_one_are_read_like_plain_ones(tmp_path):
    (person := tmp_path / "a").mkdir()
    grey, exif = np.random.default_rng(0).integers(256, size=(32, 32)), Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(grey).astype(np.uint8)).convert("RGB").save(person / "1.png", exif=exif)
    Image.fromarray((257 * grey).astype(np.uint16)).save(person / "2.png")
    assert (pixels(read_file(tmp_path).data) == grey.ravel()).all()


def test_what_cannot_be_read_is_named(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="a subfolder for each person"):
        read_file(tmp_path)
    folder_of_faces(tmp_path)
    (tmp_path / "Bo" / "cut.png").write_bytes((tmp_path / "Bo" / "8.png").read_bytes()[:200])
    shutil.copy(tmp_path / "Bo" / "8.png", tmp_path / "loose.png")
    cut, loose = map(say, read_file(tmp_path).report.warnings)
    assert "Bo/cut.png" in cut and "loose.png" in loose
    monkeypatch.setattr(folders, "MOST_PICTURES", 9)
    with pytest.raises(InputError, match="up to 9 pictures"):
        read_file(tmp_path)


def test_one_picture_of_each_person_leaves_none_to_test():
    assert "at least two of one person" in say(run("face-recognition", drawn_faces(3, 1)).ending.message)
