"""One recording's rows of the study's tables."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from gazegraph.analysis.accuracy import screen_point
from gazegraph.analysis.hits import find_hits, stimulus_key
from gazegraph.analysis.inputs import Input, Kind
from gazegraph.analysis.looking import Looking, time_bins
from gazegraph.analysis.options import StudyOptions
from gazegraph.analysis.recording import Recording
from gazegraph.analysis.spans import Span, condition_names, edges
from gazegraph.analysis.summary import summarise
from gazegraph.analysis.timeline import means
from gazegraph.arrays import Floats
from gazegraph.attention.targets_file import TargetsFile
from gazegraph.messages.base import SECOND

_OTHER_TABLES_COLUMNS = (
    *("target", "from_target", "to_target", "shifts", "looks", "share", "bin_s", "reason"),
    *("bag", "person", "pupil"),
)


@dataclass
class Results:
    """Trial number 0 is the whole recording. Only the summary keeps what is excluded."""

    source: Input
    recording: Recording
    targets: TargetsFile | None
    options: StudyOptions

    @property
    def is_subject(self) -> bool:
        """Others in view, such as a parent, count in no mean and no group's picture."""
        return self.recording.person is None

    @cached_property
    def spans(self) -> list[Span]:
        return [self.recording.whole, *self.recording.trials]

    @cached_property
    def looking(self) -> Looking:
        recording, targets = self.recording, self.targets
        given = targets and (targets.targets or targets.stimuli)
        return Looking(
            recording, find_hits(recording, targets) if targets and given else recording.hits
        )

    @property
    def participant(self) -> str:
        name, person = self.recording.participant or self.source.participant, self.recording.person
        return name if person is None else f"{name} person {person}"

    @cached_property
    def summary(self) -> pl.DataFrame:
        """A row for each span, without the columns that say whose it is."""
        recording, table = self.recording, summarise(self.recording, self.spans)
        if recording.pupil is not None:
            size = means(recording.pupil, recording.timeline.rows(edges(self.spans)))
            table = table.with_columns(
                pupil=size,
                pupil_baseline=self._baselines,
                pupil_change=size - self._baselines,
                pupil_unit=pl.lit(recording.gaze.pupil_unit),
            )
        reasons = pl.Series(_reasons_to_exclude(table, self.options), dtype=pl.String)
        return table.with_columns(excluded=reasons != "", reason=reasons)

    def table(self, name: str) -> pl.DataFrame:
        """Return this recording's part of one of the `STUDY_TABLES`."""
        return self._keyed(self.rows(name))

    def rows(self, name: str) -> pl.DataFrame:
        """Return a `table` with the index of each row's ``span``, and nothing else about that."""
        numbered = self.summary.with_columns(span=np.arange(len(self.spans)))
        if name == "summary":
            return numbered.drop("reason")
        if name == "excluded":
            return numbered.filter("excluded").select(
                "span", "reason", "usable_share", "accuracy_deg"
            )
        rows = {
            "looking": lambda: self.looking.times(self.spans),
            "shifts": lambda: self.looking.shifts(self.spans),
            "time_course": lambda: self.looking.time_course(self.spans, self._bins),
            "pupil": self._pupil_course,
        }[name]()
        return rows.filter(~numbered["excluded"].gather(rows["span"]))

    def stimuli_without_targets(self) -> list[str]:
        known = set(map(stimulus_key, self.targets.stimuli if self.targets else ()))
        shown = dict.fromkeys(span.label for span in self.pictured()) if known else {}
        return [name for name in shown if name and stimulus_key(name) not in known]

    def pictured(self) -> list[Span]:
        """Return the showings of stimuli, less points to look at; or else trials; or the whole."""
        shown = [
            span
            for span in self.recording.stimuli
            if not (span.marker and np.isfinite(screen_point(span.marker)).all())
        ]
        return shown or self.recording.trials or [self.recording.whole]

    @cached_property
    def _bins(self) -> pl.DataFrame:
        return time_bins(self.recording, self.spans, self.options.bin_s)

    @cached_property
    def _baselines(self) -> Floats:
        assert self.recording.pupil is not None
        offsets = [round(seconds * SECOND) for seconds in self.options.baseline_s]
        windows = self.recording.timeline.rows(edges(self.spans)[:, :1] + offsets)
        return means(self.recording.pupil, windows)

    def _pupil_course(self) -> pl.DataFrame:
        pupil, names = self.recording.pupil, ("pupil", "pupil_change")
        if pupil is None:
            empty = {"span": pl.Int64, **dict.fromkeys(("bin_s", *names), pl.Float64)}
            return pl.DataFrame(schema=empty)
        size = means(pupil, self._bins.select("first", "stop").to_numpy())
        return self._bins.select("span", "bin_s").with_columns(
            pupil=size,
            pupil_change=size - self._baselines[self._bins["span"].to_numpy()],
            pupil_unit=pl.lit(self.recording.gaze.pupil_unit),
        )

    @cached_property
    def _keys(self) -> pl.DataFrame:
        spans, source = self.spans, self.source
        columns = {"participant": self.participant, "file": source.file}
        if source.kind is Kind.BAG:
            columns["bag"] = source.name
        if self.recording.person is not None:
            columns["person"] = self.recording.person
        return pl.DataFrame(
            {
                **columns,
                "trial_number": np.arange(len(spans)),
                "trial": [span.label for span in spans],
                "stimulus": [span.stimulus for span in spans],
                "start_s": self.recording.seconds(edges(spans)[:, 0]),
            }
        )

    def _keyed(self, rows: pl.DataFrame) -> pl.DataFrame:
        """A condition that is named like a result, such as ``target``, becomes ``trial_target``."""
        taken = {*self._keys.columns, *self.summary.columns, *rows.columns, *_OTHER_TABLES_COLUMNS}
        keys = self._keys
        for name in condition_names(self.spans):
            column = name
            while column.lower() in taken or column in keys.columns:
                column = f"trial_{column}"
            keys = keys.hstack(
                [pl.Series(column, [s.conditions.get(name, "") for s in self.spans])]
            )
        table = keys[rows["span"]].hstack(rows.drop("span"))
        return table.with_columns(pl.col(pl.Float64).fill_nan(None))


def _reasons_to_exclude(summary: pl.DataFrame, options: StudyOptions) -> list[str]:
    """With trials, the time between them does not count against the whole recording."""
    error, limit = summary["accuracy_deg"][0], options.max_error_deg
    if limit is not None and not error <= limit:
        reason = f"accuracy worse than {limit:g} degrees" if error > limit else "accuracy unknown"
        return [reason] * len(summary)
    too_little = f"less than {options.min_tracked:g} of the time tracked"
    shares = summary["usable_share"].fill_nan(0).round(9)
    whole, *trials = (too_little if share < options.min_tracked else "" for share in shares)
    if trials:
        whole = "no trial is left" if all(trials) else ""
    return [whole, *trials]
