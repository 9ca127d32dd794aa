"""What became of a study's inputs."""

from dataclasses import dataclass, field

import polars as pl

from gazegraph.analysis.inputs import Input
from gazegraph.errors import InputError
from gazegraph.files.spread import tell

_NAMED_IN_A_NOTE = 8


@dataclass
class Log:
    """The inputs that could not be used, and what else the user should know."""

    failures: list[tuple[Input, str]] = field(default_factory=list)
    notes: dict[str, dict[str, None]] = field(default_factory=dict)

    def note(self, about: str, *names: str) -> None:
        for name in names:
            self.notes.setdefault(about, {})[name] = None

    def raise_first_failure(self) -> None:
        """A table in a notebook has no place to name the files that it lacks."""
        for _, problem in self.failures[:1]:
            raise InputError(problem)

    def tell(self) -> None:
        for line in self.lines():
            tell(f"gazegraph: {line}")

    def lines(self) -> list[str]:
        """Return the notes, each with the first few of the things that it is about."""
        return [
            f"{about}: {', '.join(list(names)[:_NAMED_IN_A_NOTE])}"
            + f" and {len(names) - _NAMED_IN_A_NOTE} more" * (len(names) > _NAMED_IN_A_NOTE)
            for about, names in self.notes.items()
        ]


@dataclass(frozen=True)
class Written:
    """What was done with a study. `failures` says why each file that is missing was left out."""

    recordings: pl.DataFrame
    failures: dict[str, str]

    def to_frame(self) -> pl.DataFrame:
        """Return a row for each recording, with the columns of ``summary.csv``."""
        return self.recordings

    def __str__(self) -> str:
        return f"{len(self.recordings)} recording{'s' * (len(self.recordings) > 1)}"
