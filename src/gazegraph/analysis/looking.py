"""Looking time, looks, fixations and shifts, all from a count of the samples on each target."""

from functools import cached_property

import numpy as np
import polars as pl

from gazegraph.analysis.recording import Hits, Recording
from gazegraph.analysis.spans import Span, edges
from gazegraph.analysis.timeline import Runs, ranges, ratio
from gazegraph.arrays import Floats, Integers, Mask
from gazegraph.messages.base import SECOND

SHORTEST_LOOK_SECONDS = 0.05
"""A briefer pass over a target is no look, and a briefer slip off it ends none."""
LONGEST_BLINK = 6 * SECOND // 10
"""A look outlasts a loss of gaze of up to this."""
LONGEST_SHIFT = SECOND
"""After a longer time on no target, the next look does not follow from the last."""
ELSEWHERE = ""
_MEASURES = {
    "looking_s": pl.Float64,
    "looks": pl.Int64,
    "mean_look_s": pl.Float64,
    "first_look_s": pl.Float64,
    "fixations": pl.Int64,
    "fixation_s": pl.Float64,
    "first_fixation_s": pl.Float64,
}
_LOOKS = {"target": pl.String, "start": pl.Int64, "end": pl.Int64, "interrupted": pl.Boolean}


class Looking:
    """Each sample is on targets, elsewhere or unknown. Unknown time counts for nothing.

    Tables have a column ``span``, the index of the span that each row is about.
    """

    def __init__(self, recording: Recording, hits: Hits) -> None:
        self._recording, self._hits, timeline = recording, hits, recording.timeline
        self.targets = list(hits.inside)
        unsure = np.zeros(len(timeline), bool) if hits.unsure is None else hits.unsure
        on_any = hits.on_any(self.targets, len(timeline))
        told = recording.valid & (on_any | ~unsure)
        self._told, self._on_any = timeline.where(told), timeline.where(on_any)
        self.cannot_tell: Mask = recording.valid & ~told
        self._unsure = timeline.where(self.cannot_tell)
        self._samples = {name: timeline.runs(rows) for name, rows in hits.inside.items()}
        self._samples[ELSEWHERE] = timeline.where(told & ~on_any)
        self._shown = {name: edges(spans) for name, spans in hits.shown.items()}
        self._looks = {name: self._find_looks(name) for name in self.targets}

    @cached_property
    def looks(self) -> pl.DataFrame:
        """Every look, in order, with stamps. An interrupted one's end was not seen."""
        parts = [pl.DataFrame(schema=_LOOKS)]
        for name, looks in self._looks.items():
            after = np.column_stack([looks.ends, looks.ends + LONGEST_BLINK])
            unseen = self._told.seconds_between(after) < SHORTEST_LOOK_SECONDS
            interrupted = unseen | np.isin(looks.stop, self._cuts(name))
            columns = [name] * len(looks), looks.starts, looks.ends, interrupted
            parts.append(pl.DataFrame(dict(zip(_LOOKS, columns, strict=True)), _LOOKS))
        return pl.concat(parts).sort("start", maintain_order=True)

    @cached_property
    def target_numbers(self) -> Integers:
        """The index of each sample's target, or -1. Of eyes within a face, it is the eyes'."""
        numbers = np.full(len(self._recording.stamps), -1)
        for number, name in self._most_seen_first():
            numbers[self._hits.inside[name]] = number
        return numbers

    def targets_of(self, windows: Integers) -> Integers:
        """Return the index of the target that most of each range of rows is on, or -1."""
        numbers, half = np.full(len(windows), -1), self._told.seconds(windows) / 2
        for number, name in self._most_seen_first():
            numbers[self._samples[name].seconds(windows) > half] = number
        return numbers

    def times(self, spans: list[Span]) -> pl.DataFrame:
        """Return a row for each target shown in each span, and a nameless one for elsewhere."""
        stamps = edges(spans)
        windows = self._recording.timeline.rows(stamps)
        parts = [pl.DataFrame(schema={"span": pl.Int64, "target": pl.String, **_MEASURES})]
        for name, chosen in self._spans_of_targets(stamps).items():
            own, since = windows[chosen], stamps[chosen, 0]
            columns = {
                "span": chosen,
                "target": name,
                "looking_s": self._samples[name].seconds(own),
            }
            if name != ELSEWHERE:
                looks = self._looks[name]
                columns["looks"] = count = looks.count(own)
                columns["mean_look_s"] = ratio(looks.seconds(own), count)
                columns["first_look_s"] = looks.latency(own, since)
            if name != ELSEWHERE and not self._recording.missing_geometry:
                inside = self._fixations_on(name)
                columns["fixations"], columns["fixation_s"] = inside.count(own), inside.seconds(own)
                columns["first_fixation_s"] = inside.latency(own, since)
            parts.append(pl.DataFrame(columns))
        table = pl.concat(parts, how="diagonal_relaxed").sort("span", maintain_order=True)
        shares = self._shares(table, windows[table["span"].to_numpy()])
        return pl.DataFrame([*table[:, :3], *shares[:2], *table[:, 3:], *shares[2:]])

    def time_course(self, spans: list[Span], bins: pl.DataFrame) -> pl.DataFrame:
        """Return the looking time within each of the `bins` of the spans; see `time_bins`."""
        windows, of_span = bins.select("first", "stop").to_numpy(), bins["span"].to_numpy()
        rows, names, seconds = [np.empty(0, np.int64)], [ELSEWHERE], [np.empty(0)]
        bounds = np.searchsorted(of_span, np.arange(len(spans) + 1))
        for name, chosen in self._spans_of_targets(edges(spans)).items():
            rows.append(ranges(bounds[chosen[:, None] + (0, 1)])[0])
            names.append(name)
            seconds.append(self._samples[name].seconds(windows[rows[-1]]))
        all_rows = np.concatenate(rows)
        order = np.argsort(all_rows, kind="stable")
        targets = np.repeat(np.arange(len(rows)), list(map(len, rows)))[order]
        table = bins.select("span", "bin_s")[all_rows[order]].with_columns(
            target=pl.Series(names).gather(targets), looking_s=np.concatenate(seconds)[order]
        )
        return table.hstack(self._shares(table, windows[all_rows[order]]))

    def shifts(self, spans: list[Span]) -> pl.DataFrame:
        """Count the moves from one target to another that were seen whole within each span."""
        ended = self.looks.sort("end", "start", descending=[False, True])
        previous = np.searchsorted(ended["end"].to_numpy(), self.looks["start"].to_numpy(), "right")
        moves = (
            self.looks.select(to_target="target", start="start")
            .filter(previous > 0)
            .hstack(ended.drop("start")[previous[previous > 0] - 1])
            .filter(
                ~pl.col("interrupted"),
                pl.col("target") != pl.col("to_target"),
                pl.col("start") - pl.col("end") <= LONGEST_SHIFT,
            )
        )
        stamps = edges(spans)
        first = np.searchsorted(moves["end"].to_numpy(), stamps[:, 0], "right")
        stop = np.maximum(np.searchsorted(moves["start"].to_numpy(), stamps[:, 1]), first)
        return (
            moves[ranges(np.column_stack([first, stop]))[0]]
            .with_columns(span=np.repeat(np.arange(len(spans)), stop - first))
            .group_by("span", pl.col("target").alias("from_target"), "to_target")
            .len("shifts")
            .sort("span", "from_target", "to_target")
        )

    def _most_seen_first(self) -> list[tuple[int, str]]:
        return sorted(enumerate(self.targets), key=lambda pair: -len(self._hits.inside[pair[1]]))

    def _shares(self, table: pl.DataFrame, windows: Integers) -> list[pl.Series]:
        seconds, tracked = table["looking_s"].to_numpy(), self._told.seconds(windows)
        on_targets = self._on_any.seconds(windows) * (table["target"] != ELSEWHERE).to_numpy()
        columns: dict[str, Floats] = {
            "share": ratio(seconds, tracked),
            "share_of_targets": ratio(seconds, on_targets),
            "tracked_s": tracked,
            "cannot_tell_s": self._unsure.seconds(windows),
        }
        return [pl.Series(name, values) for name, values in columns.items()]

    def _spans_of_targets(self, stamps: Integers) -> dict[str, Integers]:
        """Return the indices of the spans in which each target was shown."""
        chosen: dict[str, Mask] = {}
        for name in self.targets:
            starts, ends = np.sort(self._shown[name], axis=0).T
            begun = np.searchsorted(starts, stamps[:, 1])
            chosen[name] = begun > np.searchsorted(ends, stamps[:, 0], "right")
        if chosen:
            chosen[ELSEWHERE] = np.any(list(chosen.values()), axis=0)
        return {name: np.flatnonzero(mask) for name, mask in chosen.items()}

    def _cuts(self, name: str) -> Integers:
        """Return the rows at which a target comes, goes or jumps."""
        return np.sort(self._recording.timeline.rows(self._shown[name]), axis=None)

    def _find_looks(self, name: str) -> Runs:
        cuts = self._cuts(name)
        runs = self._samples[name].cut(cuts)
        between = np.column_stack([runs.ends[:-1], runs.starts[1:]])
        apart = (
            (between[:, 1] - between[:, 0] > LONGEST_BLINK)
            | (self._told.seconds_between(between) >= SHORTEST_LOOK_SECONDS)
            | (np.diff(np.searchsorted(cuts, runs.first, "right")) > 0)
        )
        first, stop = np.append(True, apart)[: len(runs)], np.append(apart, True)[: len(runs)]
        looks = Runs(runs.timeline, runs.first[first], runs.stop[stop])
        on_target = runs.seconds(np.column_stack([looks.first, looks.stop]))
        return looks[on_target >= SHORTEST_LOOK_SECONDS]

    @cached_property
    def _fixations(self) -> Runs:
        return self._recording.event_runs("fixation")

    def _fixations_on(self, name: str) -> Runs:
        """Return the fixations, or their parts within a showing, that are mostly on a target."""
        pieces = self._fixations.cut(self._cuts(name))
        windows = np.column_stack([pieces.first, pieces.stop])
        return pieces[self._samples[name].seconds(windows) > self._told.seconds(windows) / 2]


def time_bins(recording: Recording, spans: list[Span], bin_seconds: float) -> pl.DataFrame:
    """Return the ``span``, ``bin_s`` from its start, and ``first`` and ``stop`` row of each bin.

    The first span, the whole recording, is cut only if it is alone. A bin holds a sample or more.
    """
    width, skipped = round(bin_seconds * SECOND), int(len(spans) > 1)
    stamps = edges(spans[skipped:])
    rows, windows = ranges(recording.timeline.rows(stamps))
    span = np.arange(len(stamps)).repeat(np.diff(windows)[:, 0])
    number = (recording.stamps[rows] - stamps[span, 0]) // width
    begins = (np.diff(number, prepend=-1) != 0) | (np.diff(span, prepend=-1) != 0)
    return pl.DataFrame(
        {
            "span": span[begins] + skipped,
            "bin_s": number[begins] * width / SECOND,
            "first": rows[begins],
            "stop": rows[np.roll(begins, -1)] + 1,
        }
    )
