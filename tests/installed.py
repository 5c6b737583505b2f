"""`python -m tests.installed PROGRAM` works a built or installed ML Lab from an empty folder, as a user's script would.

Each lesson is shown in the whole window, which takes the worker and the typesetter too. With `--installer`,
PROGRAM is the Windows installer: it is run, the app is checked, and then it is uninstalled.
"""

import ctypes
import json
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from PIL import Image

WM_CLOSE = 0x10
STARTS = {".png": b"\x89PNG", ".svg": b"<?xml", ".pdf": b"%PDF", ".gif": b"GIF89a", ".mp4": b"ftyp", ".html": b"<!"}
STARTS |= {".csv": b"\xef\xbb\xbf", ".pptx": b"PK", ".py": b""}
OTHERS = (
    *(f"export svm --lang zh --out step{suffix}" for suffix in (".png", ".svg", ".pdf", ".csv")),
    *(f"export kmeans --size 640x360 --out film{suffix}" for suffix in (".gif", ".mp4")),
    *(f"export id3 --handout --out handout{suffix}" for suffix in (".pdf", ".html")),
    *(f"worksheet --lang zh --out sheet{suffix}" for suffix in (".pdf", ".html")),
    *(f"export lecture.mllab --all --out lecture{suffix}" for suffix in (".pptx", ".pdf", ".html")),
    "export cooccurrence --data 猫.txt --out words.png",
    "export kmeans --data 点.csv --set k=2 --out points.png",
    "export face-recognition --data 人 --out faces.png",
    "export saved.mllab --out saved.png",
    "export own.py --window --size 1280x720 --out own.png",
)


def check(program, folder):
    clean = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "VIRTUAL_ENV"))}

    def call(line):
        done = subprocess.run([program, *line.split()], cwd=folder, env=clean, capture_output=True, timeout=600)
        assert done.returncode == 0 and b"Traceback" not in done.stderr and b"Cannot" not in done.stderr, (line, done)
        assert b"is left out" not in done.stderr or "--all" not in line, done
        if "--out" in line:
            written = folder / line.split()[-1]
            assert STARTS[written.suffix] in written.read_bytes()[:12], line
        return done.stdout

    (folder / "猫.txt").write_text("小猫喜欢吃鱼。小狗喜欢吃肉。学生喜欢看书。老师喜欢喝茶。" * 5, encoding="utf-8")
    (folder / "点.csv").write_text("密度,含糖率\n0.6,0.4\n0.7,0.3\n0.2,0.1\n0.3,0.1\n", encoding="gbk")
    for i in range(12):
        (folder / "人" / str(i % 3)).mkdir(parents=True, exist_ok=True)
        Image.effect_noise((40, 50), 50).save(folder / "人" / str(i % 3) / f"{i}{('.jpg', '.png')[i % 2]}")
    call("starter kmeans --solved --out own.py")
    assert json.loads(call("check own.py --json"))["agrees"]
    call("run cart --data iris --save saved.mllab")
    item = {"title": "CART", "notes": "Ask first.", "experiment": json.loads((folder / "saved.mllab").read_bytes())}
    (folder / "lecture.mllab").write_text(json.dumps({"format": "mllab-lecture", "version": 1, "items": [item]}))
    lessons = json.loads(call("list --json --lang zh"))
    assert not lessons[0]["title"].isascii()
    lessons = lessons[:: int(os.environ.get("ONE_IN", 1))]
    lines = [
        f"export {lesson['id']} --window --size 1280x720 --lang {('en', 'zh')[i % 2]} --out {lesson['id']}.png"
        for i, lesson in enumerate(lessons)
    ]
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(call, [*OTHERS, *lines]))
    print(f"{len(lessons)} lessons and {len(OTHERS)} exports work.")


def eventually(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.5)
    return found


def windows_titled(words):
    user32, titles = ctypes.windll.user32, []

    @ctypes.WINFUNCTYPE(ctypes.c_bool, ctypes.c_void_p, ctypes.c_void_p)
    def note(window, _):
        user32.GetWindowTextW(ctypes.c_void_p(window), title := ctypes.create_unicode_buffer(300), 300)
        titles.append((ctypes.c_void_p(window), title.value))
        return True

    user32.EnumWindows(note, None)
    return [window for window, title in titles if words in title]


def check_installer(installer, folder):
    home, entry = (
        folder / "程序 ML Lab",
        Path(os.environ["APPDATA"], "Microsoft/Windows/Start Menu/Programs/ML Lab.lnk"),
    )
    subprocess.run(f'"{installer}" /S /D={home}', check=True)  # NSIS takes the rest of the line, unquoted
    assert entry.is_file()
    check(home / "mllab.exe", folder)
    if hasattr(ctypes.windll.ntdll, "wine_get_version"):  # Wine 8 ignores the file types of one user
        for name in (".mllab", "MLLab.File"):
            subprocess.run(
                ["reg", "copy", *(rf"{root}\Software\Classes\{name}" for root in ("HKCU", "HKLM")), "/s", "/f"],
                check=True,
            )
    os.startfile((folder / "saved.mllab").rename(folder / "第一 课.mllab"))  # as a double-click does
    ctypes.windll.user32.PostMessageW(eventually(lambda: windows_titled("第一 课"))[0], WM_CLOSE, 0, 0)
    eventually(lambda: b"ML Lab.exe" not in subprocess.run("tasklist", capture_output=True).stdout)
    subprocess.run([home / "Uninstall.exe", "/S"], check=True)
    eventually(lambda: not home.exists() and not entry.exists())
    print("It installs, opens a file on a double-click, and uninstalls.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="机器 学习 ") as name:
        (check_installer if "--installer" in sys.argv else check)(Path(sys.argv[-1]).resolve(), Path(name))
