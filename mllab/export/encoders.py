"""Pictures to GIF and MP4, through FFmpeg's libraries. Each is written as it comes."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from itertools import takewhile
from typing import Any, BinaryIO, cast

import av
import numpy as np
from av.container import OutputContainer
from av.filter import Graph
from av.filter.context import FilterContext
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter
from PySide6.QtGui import QImage

from mllab.export.media import Size
from mllab.export.request import RATE

Shots = Iterable[tuple[QImage, int]]  # each picture, and for how many frames it stays
TICK = Fraction(1, RATE)
# Most frames repeat the last. At a fixed quality x264 need not look ahead, which halves their cost.
H264 = {"preset": "veryfast", "qp": "21", "x264-params": "bframes=0:scenecut=0:weightp=0"}
BT709 = 1  # FFmpeg's number for the colours that players assume of a large film


class _Handle:
    """A file as FFmpeg opens it, with a place of its own. Errors are noted, since PyAV would print them."""

    def __init__(self, file: BinaryIO, errors: list[OSError]) -> None:
        self._file, self._errors, self._place = file, errors, 0

    def seek(self, place: int, whence: int = 0) -> None:
        self._place = place  # FFmpeg's writers count from the start

    def tell(self) -> int:
        return self._place

    def read(self, size: int) -> bytes:
        data = self._attempt(self._file.read, size) or b""
        self._place += len(data)
        return data

    def write(self, data: bytes) -> None:
        self._attempt(self._file.write, data)
        self._place += len(data)

    def close(self) -> None:
        """The file is its owner's to close."""

    def _attempt(self, action: Callable[[Any], Any], argument: object) -> Any:
        try:
            self._file.seek(self._place)
            return action(argument)
        except OSError as error:
            self._errors.append(error)
            return None


@contextmanager
def _film(file: BinaryIO, kind: str, shots: Shots, **options: str) -> Iterator[tuple[OutputContainer, Shots]]:
    """The film, and those of its shots that come before a write fails."""
    errors: list[OSError] = []

    def opened(*_: object) -> Any:  # to move the index, FFmpeg opens the file again
        return _Handle(file, errors)

    with av.open(opened(), "w", kind, options, io_open=opened) as film:
        yield film, takewhile(lambda _: not errors, shots)
    if errors:
        raise errors[0]


def write_mp4(file: BinaryIO, size: Size, shots: Shots) -> None:
    """H.264 at a constant rate, which slide programs and browsers all play. Its index comes first."""
    with _film(file, "mp4", shots, movflags="+faststart") as (film, shots):
        stream = film.add_stream("libx264", RATE, H264)
        codec = stream.codec_context
        (codec.width, codec.height), codec.pix_fmt = size, "yuv420p"
        codec.colorspace = codec.color_primaries = codec.color_trc = BT709
        converter, now = VideoReformatter(), 0
        for image, frames in shots:
            frame = converter.reformat(
                _frame(image, now), format="yuv420p", dst_colorspace=Colorspace.ITU709, dst_color_range=ColorRange.MPEG
            )
            for _ in range(frames):
                frame.pts, now = now, now + 1
                film.mux(stream.encode(frame))
        film.mux(stream.encode(None))


def write_gif(file: BinaryIO, size: Size, shots: Shots, samples: Iterable[QImage]) -> None:
    """One palette for the whole film: nothing flickers, and only what changes is stored."""
    graph = Graph()
    pictures, colours = _inlet(graph, size), _inlet(graph, (16, 16))
    paint, outlet = graph.add("paletteuse", "dither=none:diff_mode=rectangle"), graph.add("buffersink")
    pictures.link_to(paint, 0, 0)
    colours.link_to(paint, 0, 1)
    paint.link_to(outlet)
    graph.configure()
    colours.push(_palette(size, samples))
    colours.push(None)
    with _film(file, "gif", shots) as (film, shots):
        stream = film.add_stream("gif", RATE)
        codec = stream.codec_context
        (codec.width, codec.height), codec.pix_fmt = size, "pal8"
        now = 0
        for image, frames in shots:
            pictures.push(_frame(image, now))
            for packet in stream.encode(cast(av.VideoFrame, outlet.pull())):
                packet.duration = round(frames * TICK / (packet.time_base or TICK))
                film.mux(packet)
            now += frames
        film.mux(stream.encode(None))


def _palette(size: Size, samples: Iterable[QImage]) -> av.VideoFrame:
    graph = Graph()
    graph.link_nodes(_inlet(graph, size), graph.add("palettegen"), graph.add("buffersink")).configure()
    for i, image in enumerate(samples):
        graph.push(_frame(image, i))
    graph.push(None)
    palette = cast(av.VideoFrame, graph.pull())
    palette.pts = 0
    return palette


def _inlet(graph: Graph, size: Size) -> FilterContext:
    return graph.add("buffer", f"video_size={size[0]}x{size[1]}:pix_fmt=bgra:time_base={TICK}:pixel_aspect=1/1")


def _frame(image: QImage, pts: int) -> av.VideoFrame:
    pixels = np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), image.width(), 4)
    frame = av.VideoFrame.from_ndarray(pixels.copy(), format="bgra")  # FFmpeg may keep it longer than Qt does
    frame.pts, frame.time_base = pts, TICK
    return frame
