"""`track` as a command, and many files at once.

Real 720p clips (Pexels), decoding included. The long video is one of them ten times over. The
estimate for 1,000 hours is that video's CPU time, scaled. Several workers share two cores with the
process that hands out the files; the Dask cluster runs on loopback.
"""

import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import av
from harness import Figure, command_cost, people

from gazegraph.files.video import Video

COPIES = 8


def repeat(clip: Path, times: int, path: Path) -> Path:
    with av.open(str(path), "w") as output:
        stream = None
        for turn in range(times):
            with av.open(str(clip)) as source:
                video = source.streams.video[0]
                stream = stream or output.add_stream_from_template(video)
                for packet in (p for p in source.demux(video) if p.size):
                    shift = turn * video.duration
                    packet.pts, packet.dts = packet.pts + shift, packet.dts + shift
                    packet.stream = stream
                    output.mux(packet)
    return path


def wall_seconds(*words: object) -> float:
    start = time.perf_counter()
    subprocess.run(
        [sys.executable, "-m", "gazegraph", *map(str, words)], check=True, capture_output=True
    )
    return time.perf_counter() - start


def lengths(clip: Path, folder: Path) -> Iterator[Figure]:
    for times in (1, 10):
        path = repeat(clip, times, folder / f"{times}.mp4")
        video, (seconds, megabytes) = Video(path), command_cost("track", path, "--out", folder)
        row = f"{len(video)} frames"
        yield Figure(f"{row} | CPU time a frame", 1000 * seconds / len(video), "ms")
        yield Figure(f"{row} | peak memory", megabytes, "MB")
    yield Figure(
        "1,000 hours of such video", 1000 * seconds * video.rate / len(video), "core hours"
    )


def workers(clip: Path, folder: Path) -> Iterator[Figure]:
    from distributed import LocalCluster

    (folder / "study").mkdir()
    for number in range(COPIES):
        shutil.copyfile(clip, folder / "study" / f"{number}.mp4")
    words = "track", folder / "study", "--out", folder / "out"
    for count in (1, 2):
        yield Figure(
            f"{COPIES} clips | --workers {count}", wall_seconds(*words, "--workers", count), "s"
        )
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as cluster:
        seconds = wall_seconds(*words, "--cluster", cluster.scheduler_address)
    yield Figure(f"{COPIES} clips | two Dask workers", seconds, "s")


def measure(_: Path) -> Iterator[Figure]:
    clip = people() / "people/videos/woman.mp4"
    with tempfile.TemporaryDirectory() as folder:
        yield from lengths(clip, Path(folder))
        yield from workers(clip, Path(folder))
