"""Tables that span a study, gathered on disk so that memory does not grow with it."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from gazegraph.files.folders import natural_order


class StudyTables:
    """Takes each recording's rows, and gives them back by participant with the same columns."""

    def __init__(self, scratch: Path) -> None:
        self._scratch = scratch
        self._parts: dict[str, list[tuple[str, Path]]] = defaultdict(list)
        self._empty: dict[str, pl.DataFrame] = {}

    def add(self, table: str, participant: str, rows: pl.DataFrame) -> None:
        self._empty[table] = _with_columns_of(self._empty.get(table, rows.clear()), rows.clear())
        if len(rows):
            path = self._scratch / f"{table}_{len(self._parts[table])}.parquet"
            rows.write_parquet(path, compression="lz4")
            self._parts[table].append((natural_order(Path(participant)), path))

    def parts(self, table: str) -> Iterator[pl.DataFrame]:
        """Yield at least one frame."""
        yield self._empty[table]
        for _, path in sorted(self._parts[table], key=lambda part: part[0]):
            rows = pl.read_parquet(path, glob=False)
            yield pl.concat([self._empty[table], rows], how="diagonal_relaxed")


def _with_columns_of(table: pl.DataFrame, other: pl.DataFrame) -> pl.DataFrame:
    """Put each new column after its neighbour, so that conditions stay before results."""
    order = table.columns
    for index, name in enumerate(other.columns):
        if name not in order:
            order.insert(order.index(other.columns[index - 1]) + 1 if index else 0, name)
    joined = pl.concat([table, other], how="diagonal_relaxed")
    return pl.DataFrame([joined.get_column(name) for name in order])
