"""``track``'s results as files: the table, and the source picture with everyone's gaze on it."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

import numpy as np

from gazegraph.analysis.tracking.results import Tracked
from gazegraph.analysis.tracking.rows import DAMAGED, Row
from gazegraph.analysis.tracking.settings import TrackSettings
from gazegraph.analysis.tracking.track import TABLE_SUFFIXES, track_file
from gazegraph.arrays import Pixels
from gazegraph.errors import InputError
from gazegraph.files.pictures import is_picture, read_picture, write_picture
from gazegraph.files.spread import Job
from gazegraph.files.storage import protect_inputs, write_yaml
from gazegraph.files.video import Video, write_video
from gazegraph.messages.camera import RegionOfInterest
from gazegraph.views import overlays


@dataclass(frozen=True)
class TrackFile:
    """`track` as work for `spread`: writes a job's results, and says what was found."""

    settings: TrackSettings
    overlay: bool = False
    save: bool = False
    """Write the room's lights and the profiles too."""
    alone: bool = False
    """The only job, which shows its own progress and may use a second core."""

    def __call__(self, job: Job) -> str:
        assert job.result
        if self.overlay and job.source.suffix.lower() in TABLE_SUFFIXES:
            raise InputError(f"{job.source} is a table; an overlay needs a video or a picture")
        settings = self.settings
        if settings.profile and settings.profile.is_dir():
            settings = replace(settings, profile=settings.profile / f"{job.name}.yaml")
        tracked = track_file(job.source, settings, self.alone)
        tracked.write(job.result)
        if self.save:
            _save_learnt(tracked, job.result, settings)
        shown = job.result.with_suffix(".gaze.jpg" if is_picture(job.source) else ".gaze.mp4")
        protect_inputs(shown, [job.source])
        if self.overlay:
            write_overlay(tracked, shown)
        else:
            shown.unlink(missing_ok=True)  # it showed another run's results
        return "\n".join([f"{job.result}: {_summary(tracked)}", *(f"  {n}" for n in tracked.notes)])


def _save_learnt(tracked: Tracked, result: Path, settings: TrackSettings) -> None:
    learnt = tracked.learnt()
    for name, document in learnt.items():
        path = result.with_suffix(f".{name}.yaml")
        protect_inputs(path, [settings.room, settings.profile])
        write_yaml(path, document)
    tracked.notes += [] if learnt else ["no steady lights and no calibration to save"]


def write_overlay(tracked: Tracked, path: Path) -> None:
    """Draw the results of a picture or a video on it. The file is private, as it shows faces."""
    if is_picture(tracked.source):
        picture = _drawn(read_picture(tracked.source), next(_by_frame(tracked)))
        write_picture(path, picture, private=True)
        return
    with write_video(path) as add:
        blank = None
        for frame, rows in zip(Video(tracked.source).frames(), _by_frame(tracked), strict=True):
            if frame.pixels is not None:
                add(_drawn(frame.pixels, rows), frame.time)
                blank = np.broadcast_to(np.uint8(0), frame.pixels.shape)
            elif blank is not None:
                add(_drawn(blank, rows), frame.time)


def _by_frame(tracked: Tracked) -> Iterator[list[Row]]:
    rows = (row for part in tracked.parts() for row in part.iter_rows(named=True))
    return (list(own) for _, own in groupby(rows, lambda row: row["frame"]))


def _drawn(pixels: Pixels, rows: list[Row]) -> Pixels:
    picture, first = overlays.canvas(pixels), rows[0]
    for row in rows if first["person"] else []:
        box = RegionOfInterest(row["face_x"], row["face_y"], row["face_h"], row["face_w"])
        colour = overlays.GREEN if row["subject"] else overlays.BLUE
        overlays.draw_person(
            picture, box, f"{row['person']} {row['look'] or row['status']}", colour
        )
        if row["valid"] and row["left_u"] is not None and row["right_u"] is not None:
            eyes = np.array([[row["left_u"], row["left_v"]], [row["right_u"], row["right_v"]]])
            angles = (
                math.radians(row[f"{name}_deg"]) for name in ("gaze_right", "gaze_up", "error95")
            )
            overlays.draw_rays(picture, eyes, box.width, *angles)
    damage = ", damaged" * (first["status"] == DAMAGED)
    overlays.draw_label(picture, f"frame {first['frame']}, {first['t_s']:.2f} s{damage}")
    return picture


def _summary(tracked: Tracked) -> str:
    people, cues, rows, valid, frames = set(), Counter[str](), 0, 0, 0
    for part in tracked.parts():
        seen = part.filter(part["face_w"].is_not_null())
        people |= set(seen["person"])
        cues.update(cue for method in seen["method"].drop_nulls() for cue in method.split("+"))
        rows, valid = rows + len(seen), valid + int(seen["valid"].sum())
        frames = part["frame"][-1] + 1 if len(part) else frames
    found = f"{frames} frame{'s' * (frames > 1)}, "
    if not people:
        return found + "nobody"
    found += f"{len(people)} {'people' if len(people) > 1 else 'person'}"
    by = f", from {', '.join(cue for cue, _ in cues.most_common())}" if cues else ""
    return f"{found}, gaze for {valid / rows:.0%} of their faces{by}"
