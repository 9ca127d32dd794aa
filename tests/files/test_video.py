from fractions import Fraction

import av
import cv2
import numpy as np
import PIL.Image
import pytest

from gazegraph.errors import InputError
from gazegraph.files.pictures import read_picture
from gazegraph.files.video import Video, write_video

COUNT = 60
KINDS = [("mp4", "h264"), ("mkv", "h264"), ("avi", "mjpeg"), ("avi", "h264"), ("mov", "mpeg4")]


def numbered(number):
    """Noise, so that frames have some size, with the frame's number in bars, and a black corner."""
    pixels = np.random.default_rng(number).integers(0, 255, (64, 96, 3), np.uint8)
    pixels[:16] = np.repeat(number >> np.arange(6) & 1, 16)[:, None] * 255
    pixels[32:, :32] = 0
    return pixels


def number_shown(pixels):
    return int((pixels[8, 8::16, 1] > 127) @ 2 ** np.arange(6))


def make(path, codec):
    index_first = {"movflags": "faststart"} if path.suffix in (".mp4", ".mov") else {}
    no_cuts = {} if codec == "mjpeg" else {"sc_threshold": "0"}
    with av.open(str(path), "w", options=index_first) as container:
        stream = container.add_stream(codec, 30, {"g": "10", "qmax": "4"} | no_cuts)
        encoder = stream.codec_context
        encoder.width, encoder.height = 96, 64
        encoder.pix_fmt = "yuvj420p" if codec == "mjpeg" else "yuv420p"
        for number in range(COUNT):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(numbered(number), "bgr24")))
        container.mux(stream.encode())
    return path


@pytest.mark.parametrize(("suffix", "codec"), [*KINDS, ("ts", "h264")])
def test_frames_come_in_order_with_their_times(tmp_path, suffix, codec):
    video = Video(make(tmp_path / f"clip.{suffix}", codec))
    frames = list(video.frames())
    assert [number_shown(frame.pixels) for frame in frames] == list(range(COUNT))
    assert [frame.time for frame in frames] == pytest.approx(np.arange(COUNT) / 30, abs=1e-3)
    assert video.rate == pytest.approx(30, abs=0.1)


def test_a_title_that_is_not_utf8_does_no_harm(tmp_path):
    path = make(tmp_path / "clip.avi", "mjpeg")
    assert b"Lavf" in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(b"Lavf", "Bébé".encode("cp1252")))
    assert len(Video(path)) == COUNT


@pytest.mark.parametrize(("suffix", "codec"), KINDS)
def test_a_damaged_stretch_renumbers_nothing(tmp_path, suffix, codec):
    path = make(tmp_path / f"clip.{suffix}", codec)
    content = bytearray(path.read_bytes())
    start, length = len(content) * 4 // 10, len(content) // 10
    content[start : start + length] = bytes(length)
    path.write_bytes(content)
    frames = list(Video(path).frames())
    whole = [frame for frame in frames if frame.pixels is not None]
    assert [frame.number for frame in frames] == list(range(COUNT))
    assert COUNT / 2 < len(whole) < COUNT
    assert [number_shown(frame.pixels) for frame in whole] == [frame.number for frame in whole]


def test_a_file_that_was_cut_short_names_the_frames_that_it_lacks(tmp_path):
    path = make(tmp_path / "clip.mp4", "h264")
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    frames = list(Video(path).frames())
    assert len(frames) == COUNT
    assert (frames[10].pixels is None, frames[-1].pixels is None) == (False, True)


def test_a_variable_rate_is_written_and_read_back(tmp_path):
    times = np.cumsum([0, *np.random.default_rng(0).choice([0.02, 0.033, 0.25], 20)])
    with write_video(tmp_path / "uneven.mp4") as add:
        for number, time in enumerate(times):
            add(numbered(number), time)
    frames = list(Video(tmp_path / "uneven.mp4").frames())
    assert [frame.time for frame in frames] == pytest.approx(times, abs=1e-3)
    assert all(frame.pixels is not None for frame in frames)
    assert (tmp_path / "uneven.mp4").stat().st_mode & 0o077 == 0


def test_a_phone_held_upright_gives_upright_frames(tmp_path):
    path = make(tmp_path / "clip.mp4", "h264")
    content = bytearray(path.read_bytes())
    matrix = content.index(b"tkhd") + 44
    quarter_turn = np.array([0, 1, 0, -1, 0, 0, 0, 0, 2**14], ">i4") * 2**16
    content[matrix : matrix + 36] = quarter_turn.astype(">i4").tobytes()
    path.write_bytes(content)
    pixels = next(Video(path).frames()).pixels
    assert pixels.shape == (96, 64, 3)
    assert pixels[:32, :32].mean() < 10  # the corner has gone from the bottom left to the top


def test_wide_pixels_are_made_square(tmp_path):
    with av.open(str(tmp_path / "dv.mp4"), "w") as container:
        stream = container.add_stream("h264", 30)
        stream.codec_context.width, stream.codec_context.height = 96, 64
        stream.codec_context.sample_aspect_ratio = Fraction(4, 3)
        container.mux(stream.encode(av.VideoFrame.from_ndarray(numbered(0), "bgr24")))
        container.mux(stream.encode())
    assert next(Video(tmp_path / "dv.mp4").frames()).pixels.shape == (64, 128, 3)


@pytest.mark.parametrize("content", [b"", b"not a video", b"#EXTM3U\n#EXTINF:1,\nother.ts\n"])
def test_what_is_no_video_is_refused(tmp_path, content):
    (tmp_path / "clip.mp4").write_bytes(content)
    with pytest.raises(InputError, match=r"clip\.mp4"):
        list(Video(tmp_path / "clip.mp4").frames())


@pytest.mark.parametrize("side", [8000, 10_000, 14_000])
def test_a_huge_picture_is_refused_before_it_is_decoded(tmp_path, monkeypatch, side):
    PIL.Image.new("1", (side, side)).save(tmp_path / "huge.png")
    monkeypatch.delattr(cv2, "imdecode")
    with pytest.raises(InputError, match="limit of 52 megapixels"):
        read_picture(tmp_path / "huge.png")
