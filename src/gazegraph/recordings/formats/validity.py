"""What a plain table's column of validity means: flags, Tobii's codes, words, or marks of loss."""

import numpy as np

from gazegraph.arrays import Floats, Mask
from gazegraph.errors import InputError
from gazegraph.recordings.formats.layout import FLAGS

_LOSS_NAMES = "trackloss", "invalid", "lost"
NAMES = (
    *("{eye}_valid", "valid_{eye}", "{eye}_gaze_valid", "valid", "is_valid", "gaze_valid"),
    *("{eye}_validity", "validity_{eye}", "{eye}_gaze_validity", "{eye}_eye_validity"),
    *("validity", "gaze_validity", "validity_code", "tracked", *_LOSS_NAMES),
)
WORDS = {word: np.inf if flag else -np.inf for word, flag in FLAGS.words.items()}
"""Infinite, to keep them apart from the numbers, whose meaning may be in doubt."""
_CLEAR_LEAD = 0.5
_FLAGS, _TOBII_CODES = (0, 1), (0, 1, 2, 3, 4)


def is_flag(key: str) -> bool:
    """Tell whether a column's name leaves no doubt that 1 is good and 0 is bad."""
    return key not in _LOSS_NAMES and "validity" not in key


def are_rejected(key: str, codes: Floats, gaze: Floats) -> Mask:
    """Return the samples that a whole column calls lost, or refuse to guess."""
    if key in _LOSS_NAMES:
        return np.asarray(codes > 0)
    x, y = gaze.T
    seen = np.isfinite(x) & (x != y)  # programs write -1, -1 or 0, 0 for lost gaze
    numbers = codes[np.isfinite(codes) & (codes >= 0)]
    if is_flag(key):
        strange, good = numbers[~np.isin(numbers, _FLAGS)], [1]
        is_sound = len(strange) < max((numbers == 1).sum(), 1)
    else:
        strange = numbers[~np.isin(numbers, _TOBII_CODES)]
        is_sound = not len(strange)
        good = [0, 1] if (numbers > 1).any() else [_good_flag(key, codes, seen)]
    if not is_sound:
        raise InputError(f"its {key} holds {strange[0]:g}; save 1 for valid and 0 for lost")
    accepted = np.isin(codes, [*good, np.inf]) | np.isnan(codes)
    if not accepted[seen].any() and len(np.unique(x[seen])) > 1:
        raise InputError(f"its {key} rejects all its gaze; if 0 is good, give --column lost={key}")
    return np.asarray(~accepted)


def _good_flag(key: str, codes: Floats, seen: Mask) -> int:
    """Of 0 and 1, the good one is that with more gaze beside it. Else it had better be 1."""
    zeros, ones = (codes == flag for flag in _FLAGS)
    if not (zeros.any() and ones.any()):
        return int(ones.any())
    if abs(lead := seen[ones].mean() - seen[zeros].mean()) > _CLEAR_LEAD:
        return int(lead > 0)
    if ones.sum() < zeros.sum():
        raise InputError(
            f"its {key} is mostly 0, which may mean good or lost; if lost, give --column "
            f"valid={key}, and if good, --column lost={key}"
        )
    return 1
