"""A study as tables, pictures, video and BIDS."""

import re
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import polars as pl

from gazegraph.analysis import bids as bids_files
from gazegraph.analysis import tables
from gazegraph.analysis.inputs import RESULT_MARK, STUDY_TABLES, Kind, is_result_folder
from gazegraph.analysis.log import Written
from gazegraph.analysis.options import StudyOptions
from gazegraph.analysis.results import Results
from gazegraph.analysis.stimulus_gaze import StimulusGaze, add_up, gaze_by_stimulus
from gazegraph.analysis.study import Paths, Study
from gazegraph.analysis.study_tables import StudyTables
from gazegraph.errors import InputError
from gazegraph.files.storage import protect_inputs
from gazegraph.files.tables import write_parts, write_table
from gazegraph.recordings.bag_reader import Bag

if TYPE_CHECKING:
    from gazegraph.views.stimulus_pictures import Backdrops

_TABLES = "samples", "events", "looks", "steadied_looks", "markers"
_PICTURES = "heat_map", "scan_path"
_OURS = "video.mp4", *(f"{name}.csv" for name in _TABLES)
_OUR_PICTURES = [f"pictures/*.{name}.png" for name in _PICTURES]
_UNFINISHED = ".unfinished"
_LONGEST_NAME = 60


def export(
    paths: Paths,
    out: Path | str,
    *,
    summary_only: bool = False,
    video: bool = False,
    pictures: bool = False,
    stimuli: Path | str | None = None,
    bids: Path | str | None = None,
    task: str = "gaze",
    **options: Any,
) -> Written:
    """Write a study's tables into the folder `out`; docs/analysis.md defines them.

    `paths` are gaze files, bags, results of `track`, and folders of them. The `options` are those
    of `looking_time`. Each recording gets a folder with its samples and events, unless
    `summary_only`, and its `video` if asked. `pictures` adds heat maps and scan paths, over the
    pictures in the folder `stimuli`. `bids` is a folder for the study as BIDS (Gorgolewski et al.,
    2016), under the name `task`.

    A file that cannot be used is listed in ``excluded.csv`` and in the result's `failures`. Raises
    `InputError` if an option is wrong, or if no file can be used.

    >>> with TemporaryDirectory() as folder:
    ...     rows = [f"{n / 100},1,0\\n" for n in range(100)]
    ...     _ = Path(folder, "P1.csv").write_text("t_s,x_deg,y_deg\\n" + "".join(rows))
    ...     written = export(folder, f"{folder}/tables")
    >>> written.to_frame().select("participant", "usable_s", "fixations").rows()
    [('P1', 1.0, 1)]
    """
    out, root = Path(out), Path(bids) if bids else None
    study = Study(paths, StudyOptions.of(options), [root] if root else [])
    _protect(study, out, root, task)
    backdrops = None
    if pictures or stimuli:
        from gazegraph.views.stimulus_pictures import Backdrops

        backdrops = Backdrops.find(stimuli, study.targets)
    work = _Export(out, not summary_only, video, backdrops, task if root else None)
    group: dict[str, StimulusGaze] = {}
    for_bids, wholes = [], []
    out.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".", dir=out) as scratch:
        gathered = StudyTables(Path(scratch))
        for part in study.each(work, out):
            for name, rows in part.tables.items():
                gathered.add(name, part.participant, rows)
            wholes.append(part.tables["summary"][:1])
            add_up(group, part.gaze)
            for_bids += [(part.participant, part.bids)] if part.bids else []
        for source, problem in study.log.failures:
            row = {"participant": source.participant, "file": source.file, "reason": problem}
            gathered.add("excluded", source.participant, pl.DataFrame([row]))
        for name in STUDY_TABLES:
            write_parts(out / f"{name}.csv", gathered.parts(name))
    _remove(out, _OUR_PICTURES)
    if backdrops:
        backdrops.note_missing(group, study.log)
        _write_pictures(out, backdrops, group)
    if root:
        bids_files.assemble(root, task, for_bids)
        shutil.rmtree(out / _UNFINISHED)
    return study.finish(wholes)


@dataclass(frozen=True)
class _Part:
    participant: str
    tables: dict[str, pl.DataFrame]
    gaze: dict[str, StimulusGaze]
    bids: Path | None


@dataclass(frozen=True)
class _Export:
    """The work on one recording."""

    out: Path
    details: bool
    video: bool
    backdrops: "Backdrops | None"
    task: str | None

    def __call__(self, results: Results, bag: Bag | None) -> _Part:
        recording, looking, folder = (
            results.recording,
            results.looking,
            self.out / results.source.name,
        )
        if results.is_subject:
            _clear(folder)
        if self.details or self.video or self.backdrops:
            folder.mkdir(exist_ok=True)
            (folder / RESULT_MARK).touch()
        own = (
            folder
            if recording.person is None
            else folder / _file_name(f"person_{recording.person}")
        )
        if self.details:
            write_table(own / "samples.csv", tables.samples_table(recording, looking))
            write_table(own / "events.csv", tables.events_table(recording, looking))
            write_table(own / "looks.csv", tables.looks_table(recording, looking.looks))
            write_table(own / "markers.csv", tables.markers_table(recording))
            if (steadied := tables.steadied_looks(recording)) is not None:
                write_table(own / "steadied_looks.csv", tables.looks_table(recording, steadied))
        if self.video:
            from gazegraph.views.video import write_replay

            write_replay(bag, recording, looking, own / "video.mp4")
        gaze = gaze_by_stimulus(results) if self.backdrops else {}
        if self.backdrops:
            _write_pictures(own, self.backdrops, gaze)
        for_bids = None
        if self.task:
            # Where it belongs depends on the other recordings of its participant.
            for_bids = self.out / _UNFINISHED / results.source.name / own.name
            shutil.rmtree(for_bids, ignore_errors=True)
            bids_files.write_recording(recording, for_bids, self.task)
        study_rows = {name: results.table(name) for name in STUDY_TABLES}
        return _Part(results.participant, study_rows, gaze if results.is_subject else {}, for_bids)


def _protect(study: Study, out: Path, root: Path | None, task: str) -> None:
    """Refuse to write where an input, or anything else of the user's, would be replaced."""
    given = [Path(path) for path in (study.options.trials,) if path]
    for name in STUDY_TABLES:
        protect_inputs(out / f"{name}.csv", [*given, *(source.path for source in study.inputs)])
    for source in study.inputs:
        folder = out / source.name
        if not is_result_folder(folder):
            for path in filter(Path.exists, (folder / name for name in _OURS)):
                raise InputError(f"{path} is not of an earlier export; choose another --out")
        holds_input = folder.resolve() in source.path.resolve().parents
        if holds_input and source.kind is not Kind.BAG:
            raise InputError(f"{folder} holds an input; choose another --out")
        if root and root.resolve() in source.path.resolve().parents:
            raise InputError(f"{source.path} is an input; give BIDS a folder of its own")
    if root:
        bids_files.check_replaceable(root, task)


def _clear(folder: Path) -> None:
    """What an earlier export left under this name may be of another participant."""
    if is_result_folder(folder):
        for own in (*folder.glob("person_*"), folder):
            _remove(own, [*_OURS, *_OUR_PICTURES])


def _remove(folder: Path, patterns: list[str]) -> None:
    for pattern in patterns:
        for path in list(folder.glob(pattern)):
            path.unlink()


def _file_name(name: str) -> str:
    return re.sub(r"[^\w-]+", "_", name)[:_LONGEST_NAME]


def _write_pictures(folder: Path, backdrops: "Backdrops", gaze: Mapping[str, StimulusGaze]) -> None:
    from gazegraph.files.pictures import write_picture  # OpenCV loads only for pictures

    taken: set[str] = set()
    for stimulus, own in gaze.items():
        name = _file_name(stimulus) or "screen"
        while name.casefold() in taken:
            name += "_"
        taken.add(name.casefold())
        for kind, picture in zip(_PICTURES, backdrops.draw(stimulus, own), strict=True):
            write_picture(folder / "pictures" / f"{name}.{kind}.png", picture)
