"""A study: its inputs, how to read each, and work on them all."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

import polars as pl

from gazegraph.analysis.inputs import STUDY_TABLES, Input, Kind, find_inputs
from gazegraph.analysis.log import Log, Written
from gazegraph.analysis.options import StudyOptions
from gazegraph.analysis.results import Results
from gazegraph.analysis.sources.bag import read_bag
from gazegraph.analysis.sources.gaze_file import from_gaze
from gazegraph.analysis.sources.track import read_track_result
from gazegraph.analysis.trial_table import Listed, read_trials
from gazegraph.analysis.trials import take_listed, take_messages
from gazegraph.attention.targets_file import TargetsFile, parse_targets, read_targets_file
from gazegraph.errors import InputError
from gazegraph.files.spread import Job, spread, tell
from gazegraph.graph.topics import Topic
from gazegraph.recordings.bag_reader import Bag, NoDataError
from gazegraph.recordings.gaze_files import read_gaze_file
from gazegraph.recordings.gaze_samples import FILE_OPTIONS

T = TypeVar("T")
Paths = str | PathLike[str] | Sequence[str | PathLike[str]]
Work = Callable[[Results, Bag | None], T]
"""What is done with each person of an input, while its bag is still open."""

_BYTES_WORTH_A_PROCESS = 2**23
_BYTES_PER_WORKER, _BYTES_PER_WORKER_ON_BAGS = 2**30, 2**32
_NO_GAZE = "passed over, since no gaze was found in"


class Study:
    """Finds the inputs, and reads the targets and the trials. `others` are no inputs."""

    def __init__(self, paths: Paths, options: StudyOptions, others: Sequence[Path] = ()) -> None:
        self.options, self.log = options, Log()
        roots = [Path(paths)] if isinstance(paths, str | PathLike) else list(map(Path, paths))
        targets, trials = options.targets, options.trials
        if isinstance(targets, str | Path):
            self.targets: TargetsFile | None = read_targets_file(Path(targets))
        else:
            self.targets = None if targets is None else parse_targets(targets, "targets")
        self.inputs = find_inputs(
            roots,
            [*others, *([Path(trials)] if trials else [])],
            options.gaze,
            lambda path: self.log.note(_NO_GAZE, str(path)),
        )
        for source in self.inputs if options.sides else ():
            if source.kind is not Kind.TRACK:
                raise InputError(f"{source.path} is no result of track, so it has no sides")
        if all(source.kind is not Kind.GAZE_FILE for source in self.inputs):
            options.gaze.refuse(self.inputs[0].path, *FILE_OPTIONS)
        files = [(source.path, source.file) for source in self.inputs]
        listed = read_trials(Path(trials), files) if trials else [None] * len(files)
        plans = {s.name: (s, own) for s, own in zip(self.inputs, listed, strict=True)}
        self._reader = _Reader(plans, self.targets, replace(options, workers=None))

    def each(
        self, work: Work[T], folder: Path | None = None, more: Sequence[Topic[Any]] = ()
    ) -> Iterator[T]:
        """Yield the work's value for each person of each input, and log the inputs that fail.

        `folder` is where the work writes its results, and `more` the further topics that it needs.
        Raises `InputError` if no input can be used.
        """
        jobs = [Job(s.name, s.path, folder / s.name if folder else None) for s in self.inputs]
        on_bags, usable = any(source.kind is Kind.BAG for source in self.inputs), False
        outcomes = spread(
            partial(self._reader.work_on, work, more),
            jobs,
            self.options.workers,
            bytes_worth_a_process=_BYTES_WORTH_A_PROCESS,
            bytes_per_worker=_BYTES_PER_WORKER_ON_BAGS if on_bags else _BYTES_PER_WORKER,
        )
        for outcome, source in zip(outcomes, self.inputs, strict=True):
            if outcome.error and len(jobs) == 1:
                raise outcome.error
            if isinstance(outcome.error, NoDataError):
                self.log.note(_NO_GAZE, str(source.path))
            elif outcome.error:
                tell(f"gazegraph: {outcome.error}")
                self.log.failures.append((source, str(outcome.error)))
            for value, notes in outcome.value or ():
                usable = True
                for about, names in notes.items():
                    self.log.note(about, *names)
                yield value
        if not usable:
            raise InputError(f"none of the {len(jobs)} recordings could be used")

    def finish(self, tables: Sequence[pl.DataFrame]) -> Written:
        """Print the notes, and join the recordings' tables."""
        self.log.tell()
        failures = {str(source.path): problem for source, problem in self.log.failures}
        return Written(pl.concat(tables, how="diagonal_relaxed"), failures)


@dataclass(frozen=True)
class _Reader:
    """What a worker needs of the study."""

    plans: dict[str, tuple[Input, Listed | None]]
    targets: TargetsFile | None
    options: StudyOptions

    def work_on(
        self, work: Work[T], more: Sequence[Topic[Any]], job: Job
    ) -> list[tuple[T, dict[str, list[str]]]]:
        (source, listed), options, bag = self.plans[job.name], self.options, None
        with ExitStack() as stack:
            if source.kind is Kind.BAG:
                for_bags = replace(options.gaze, rate_hz=None)
                bag = stack.enter_context(Bag(source.path, options.namespace, options.remap))
                recordings = read_bag(bag, for_bags, more, options.prefer_raw)
            elif source.kind is Kind.TRACK:
                recordings = read_track_result(source.path, options.gaze.screen, options.sides)
            else:
                recordings = [from_gaze(read_gaze_file(source.path, options.gaze))]
            for recording in recordings:
                if listed:
                    take_listed(recording, listed)
                elif options.trial_start:
                    take_messages(recording, options.trial_start, options.trial_end)
            everyone = (Results(source, each, self.targets, options) for each in recordings)
            return [(work(results, bag), self._notes(results)) for results in everyone]

    def _notes(self, results: Results) -> dict[str, list[str]]:
        recording, file = results.recording, [results.source.file]
        wanted = self.options.trials or self.options.trial_start
        by_stimulus = self.targets and self.targets.stimuli and not recording.stimuli
        return {
            "no trials were found for": file
            * bool((wanted or by_stimulus) and not recording.trials),
            "the targets file has nothing for the stimuli": results.stimuli_without_targets(),
            "fixations need --screen-px, --screen-mm and --distance-mm, or a screen file, for": (
                file * bool(recording.missing_geometry)
            ),
            "the clock was set back, and what follows was moved later, in": (
                file * bool(recording.bag and recording.bag.clock)
            ),
        }


def looking_time(paths: Paths, table: str = "looking", **options: Any) -> pl.DataFrame:
    """Return how long each participant looked at each target in each trial.

    Looking time is a count of the samples in an area, as in Holmqvist et al. (2011), *Eye
    Tracking: A Comprehensive Guide to Methods and Measures*. `paths` are gaze files, bags, results
    of `track`, and folders of them. The `options` are the fields of `StudyOptions` and of
    `GazeOptions`, such as `targets`, `trials`, `screen_px`, `screen_mm` and `distance_mm`.

    `table` chooses another of `export`'s tables: ``time_course``, ``shifts``, ``pupil``,
    ``summary`` or ``excluded``. Times are seconds, and shares run from 0 to 1. Trial number 0 is
    the whole recording, and the target "" is everywhere else. Raises `InputError` if an option or
    a file cannot be used.

    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     rows = [f"{n / 100},{200 if n < 75 else 900},400\\n" for n in range(100)]
    ...     _ = Path(folder, "P1.csv").write_text("t_s,x_px,y_px\\n" + "".join(rows))
    ...     found = looking_time(
    ...         folder, targets={"targets": {"toy": {"screen": [0, 0, 0.5, 1]}}},
    ...         screen_px=[1024, 768], screen_mm=[380, 300], distance_mm=670,
    ...     )
    >>> found.select("participant", "target", "looking_s").rows()
    [('P1', 'toy', 0.75), ('P1', '', 0.25)]
    """
    if table not in STUDY_TABLES:
        raise InputError(f"there is no table {table!r}; the tables are {', '.join(STUDY_TABLES)}")
    study = Study(paths, StudyOptions.of(options))
    written = study.finish(list(study.each(partial(_table, table))))
    study.log.raise_first_failure()
    return written.to_frame()


def _table(name: str, results: Results, _: Bag | None) -> pl.DataFrame:
    return results.table(name)
