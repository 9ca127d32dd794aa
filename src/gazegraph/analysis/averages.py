"""Means over participants. Each counts once, however many trials and files they have."""

from dataclasses import dataclass, field

import polars as pl

from gazegraph.analysis.results import Results
from gazegraph.analysis.spans import condition_names

MOST_LEVELS = 8
"""A column with more values than this is taken for a covariate, and not for a condition."""
_MOST_BINS, _MOST_TARGETS = 600, 30
_LEAST_REACH = 0.25
ALL_TRIALS = ""
_GROUP = "factor", "level", "target"


@dataclass
class Sums:
    """One recording's sums over its trials, for all of them and by stimulus and condition."""

    participant: str
    looking: pl.DataFrame
    preference: pl.DataFrame
    course: pl.DataFrame
    pupil: pl.DataFrame
    covariates: list[str]

    @classmethod
    def of(cls, results: Results) -> "Sums":
        trials = results.recording.trials
        levels = {ALL_TRIALS: [""] * len(trials), "stimulus": [trial.stimulus for trial in trials]}
        for name in condition_names(trials):
            levels[name] = [trial.conditions.get(name, "") for trial in trials]
        covariates = [name for name, own in levels.items() if len(set(own)) > MOST_LEVELS]
        groups = pl.DataFrame(
            [
                (number, factor, level)
                for factor, own in levels.items()
                for number, level in enumerate(own, 1)
                if factor == ALL_TRIALS or (level and factor not in covariates)
            ]
            or [(0, ALL_TRIALS, "")],
            ["span", "factor", "level"],
            orient="row",
        )

        def summed(rows: pl.DataFrame, keys: list[str], *values: str) -> pl.DataFrame:
            known = rows.select("span", *keys, *values).fill_nan(None).drop_nulls()
            by_group = known.join(groups, "span").group_by("factor", "level", *keys)
            return by_group.agg(pl.col(*values).sum(), trials=pl.len())

        targets = pl.col("target").is_in([*results.looking.targets[:_MOST_TARGETS], ""])
        early = (pl.col("bin_s") < _MOST_BINS * results.options.bin_s) & (pl.col("span") > 0)
        pupil = (
            results.rows("pupil")
            .filter(early)
            .with_columns(target=pl.lit(results.recording.gaze.pupil_unit))
        )
        looking = results.rows("looking").filter(targets)
        return cls(
            results.participant,
            summed(looking, ["target"], "share", "looking_s"),
            summed(looking, ["target"], "share_of_targets"),
            summed(
                results.rows("time_course").filter(targets, early), ["target", "bin_s"], "share"
            ),
            summed(pupil, ["target", "bin_s"], "pupil_change"),
            covariates,
        )


@dataclass
class Averages:
    """Tables by ``factor``, ``level`` and ``target``. The pupil's target is its unit."""

    _parts: list[Sums] = field(default_factory=list)

    def add(self, sums: Sums) -> None:
        self._parts.append(sums)

    def of(self, table: str) -> pl.DataFrame:
        """Return each value's mean, its standard error as ``<value>_se``, and ``participants``."""
        rows: pl.DataFrame = pl.concat(
            getattr(part, table).with_columns(participant=pl.lit(part.participant))
            for part in self._parts
        )
        keys = [name for name in (*_GROUP, "bin_s") if name in rows.columns]
        values = pl.exclude(*keys, "participant", "trials")
        covariates = [name for part in self._parts for name in part.covariates]
        if "bin_s" in keys:  # the end of a course would else be that of a few long trials
            trials = pl.col("trials").sum().over(keys).alias("reach")
            enough = pl.col("reach") >= _LEAST_REACH * pl.col("reach").max().over(_GROUP)
            last = pl.col("bin_s").filter(enough).max().over(_GROUP)
            rows = rows.with_columns(trials).filter(pl.col("bin_s") <= last).drop("reach")
        own = (
            rows.filter(~pl.col("factor").is_in(covariates))
            .filter(pl.col("level").n_unique().over("factor") <= MOST_LEVELS)
            .group_by(*keys, "participant")
            .agg(values.sum() / pl.col("trials").sum())
        )
        error = (values.std() / pl.len().sqrt()).name.suffix("_se")
        return own.group_by(keys).agg(values.mean(), error, participants=pl.len()).sort(keys)
