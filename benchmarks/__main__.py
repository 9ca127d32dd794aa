"""Run the benchmarks named, or all but the soak, and print one table."""

import argparse
import importlib
import os
import sys
from math import isfinite
from pathlib import Path

from harness import Figure

FOLDER = Path(__file__).resolve().parent
TOPICS = sorted(p.stem for p in FOLDER.glob("[a-z]*.py") if "\ndef measure(" in p.read_text())
ONLY_ON_REQUEST = {"soak"}


def row(topic: str, figure: Figure) -> str:
    bounds = ((">=", figure.at_least), ("<=", figure.at_most))
    target = ", ".join(f"{sign} {bound:g}" for sign, bound in bounds if isfinite(bound))
    verdict = ("ok" if figure.holds else "SHORT") if target else ""
    value = f"{figure.value:.3g}" if abs(figure.value) < 1000 else f"{figure.value:,.0f}"
    return f"{topic:14}{figure.name:72} {value:>10} {figure.unit:10}{target:10}{verdict}".rstrip()


def main() -> int:
    parser = argparse.ArgumentParser(prog="./run bench", description=__doc__)
    parser.add_argument("topics", nargs="*", metavar="TOPIC", help=", ".join(TOPICS))
    parser.add_argument("--data", type=Path, default=FOLDER.parents[1] / "shared" / "data")
    options = parser.parse_args()
    if unknown := set(options.topics) - set(TOPICS):
        parser.error(f"no benchmark {min(unknown)!r}; choose from {', '.join(TOPICS)}")
    if not options.data.is_dir():
        parser.error(f"{options.data} is absent; give the reference data's folder with --data")
    # Ratios to peers are taken with one thread each.
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
        os.environ[name] = "1"
    sys.path.append(str(FOLDER.parent / "tests"))  # for the helpers that run live graphs
    short = 0
    for topic in options.topics or [topic for topic in TOPICS if topic not in ONLY_ON_REQUEST]:
        for figure in importlib.import_module(topic).measure(options.data):
            print(row(topic, figure), flush=True)
            short += not figure.holds
    return int(bool(short))


if __name__ == "__main__":
    sys.exit(main())
