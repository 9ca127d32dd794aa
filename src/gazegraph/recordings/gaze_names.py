"""Which files are gaze files, and when two names mean the same file."""

import re
import unicodedata

SUFFIXES = (
    ".csv",
    ".tsv",
    ".txt",
    ".asc",
    ".gazedata",
    ".xlsx",
    ".xls",
    ".hdf5",
    ".h5",
    ".edf",
    ".idf",
)
"""Of the gaze files that are no bags. Those of text may be followed by ``.gz``."""
BAG_SUFFIXES = ".mcap", ".db3", ".zstd"
_ENDING = re.compile(rf"({'|'.join(map(re.escape, SUFFIXES + BAG_SUFFIXES))})?(\.gz)?$")


def name_key(name: str) -> str:
    """Return what a file's name or path has in common with the ways in which people retype it.

    Letter case, the kind and number of spaces, the kind of slash, the composition of accents and
    a gaze file's suffix make no difference.

    >>> name_key("Day 1\\\\P\\N{NO-BREAK SPACE}01.TSV.gz")
    'day 1/p 01'
    """
    plain = unicodedata.normalize("NFKC", name).casefold().replace("\\", "/")
    visible = "".join(letter for letter in plain if unicodedata.category(letter) != "Cf")
    return _ENDING.sub("", " ".join(visible.split()), count=1)
