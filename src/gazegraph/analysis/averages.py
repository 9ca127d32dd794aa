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

    _by_participant: dict[str, list[Sums]] = field(default_factory=dict)

    def add(self, sums: Sums) -> None:
        self._by_participant.setdefault(sums.participant, []).append(sums)

    def of(self, table: str) -> pl.DataFrame:
        """Return each value's mean, its standard error as ``<value>_se``, and ``participants``."""
        people = list(self._by_participant.values())
        keys = [name for name in (*_GROUP, "bin_s") if name in getattr(people[0][0], table).columns]
        names = getattr(people[0][0], table).drop(*keys, "trials").columns
        covariates = {name for parts in people for part in parts for name in part.covariates}
        totals: list[pl.DataFrame] = []
        for parts in people:  # one by one, so that memory does not grow with the study
            own = pl.concat(getattr(part, table) for part in parts).group_by(keys).sum()
            own = own.with_columns(pl.col(names) / pl.col("trials"), participants=1)
            totals.append(own.with_columns(pl.col(names).pow(2).name.suffix("_se")))
            total = pl.concat(totals).group_by(keys).sum()
            many = total.filter(pl.col("level").n_unique().over("factor") > MOST_LEVELS)
            covariates |= set(many["factor"])
            totals = [total.filter(~pl.col("factor").is_in(list(covariates)))]
        total, count = totals[0], pl.col("participants")
        if "bin_s" in keys:  # the end of a course would else be that of a few long trials
            enough = pl.col("trials") >= _LEAST_REACH * pl.col("trials").max()
            total = total.filter(
                pl.col("bin_s") <= pl.col("bin_s").filter(enough).max().over(_GROUP)
            )
        for name in names:
            variance = (pl.col(f"{name}_se") - pl.col(name) ** 2 / count).clip(0) / (count - 1)
            error = pl.when(count > 1).then((variance / count).sqrt())
            total = total.with_columns(pl.col(name) / count, error.alias(f"{name}_se"))
        return total.drop("trials").sort(keys)
