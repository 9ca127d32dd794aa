"""Fit the default event detector's constants again: ``python fitting/events.py DATA``.

DATA is the benchmarks' folder of reference data. The constants belong in
``saccades/credibility.py`` and ``saccades/pursuit.py``.
"""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "benchmarks"))

from labelled_gaze import fitter, read_trials

if __name__ == "__main__":
    bias, weights, pursuit = fitter(read_trials(Path(sys.argv[1])))(())
    print(f"BIAS = {bias}\nWEIGHTS = {weights}\nPURSUIT_DEGREES, PURSUIT_SPEED = {pursuit}")
