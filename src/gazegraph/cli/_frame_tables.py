"""What ``limbus`` and ``pupil`` share: the table of frames that they write."""

from pathlib import Path

import polars as pl

from gazegraph.files.spread import tell
from gazegraph.files.tables import write_table


def write_frames(path: Path, table: pl.DataFrame, sought: str) -> None:
    write_table(path, table.to_dict(), decimals=3)
    for (file,), lost in table.filter("damaged").group_by("file", maintain_order=True):
        first, last = lost["frame"][0], lost["frame"][-1]
        tell(f"gazegraph: {file}: {len(lost)} of the frames from {first} to {last} are damaged")
    print(f"{path}: a {sought} in {table['valid'].sum()} of {len(table)} images")
