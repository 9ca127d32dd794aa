"""Run the benchmarks named, or all but the soak, and print one table."""

import argparse
import importlib
import os
import subprocess
import sys
from pathlib import Path

from harness import FOLDER, Figure, MissingDataError, store_results

TOPICS = sorted(p.stem for p in FOLDER.glob("[a-z]*.py") if "\ndef measure(" in p.read_text())
ONLY_ON_REQUEST = {"soak"}
THREAD_VARIABLES = ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"]
THREAD_VARIABLES += "OPENCV_FOR_THREADS_NUM", "POLARS_MAX_THREADS"


def row(topic: str, figure: Figure) -> str:
    verdict = ("ok" if figure.holds else "SHORT") if figure.target else ""
    cells = f"{figure.name:72} {figure.rounded:>10} {figure.unit:10}{figure.target:10}{verdict}"
    return f"{topic:14}{cells}".rstrip()


def main() -> int:
    parser = argparse.ArgumentParser(prog="./run bench", description=__doc__)
    add = parser.add_argument
    add("topics", nargs="*", metavar="TOPIC", help=", ".join(TOPICS))
    add("--data", type=Path, default=FOLDER.parents[1] / "shared" / "data")
    add("--write", action="store_true", help="put the figures into the manual")
    options = parser.parse_args()
    if unknown := set(options.topics) - set(TOPICS):
        parser.error(f"no benchmark {min(unknown)!r}; choose from {', '.join(TOPICS)}")
    if not options.data.is_dir():
        parser.error(f"{options.data} is absent; give the reference data's folder with --data")
    os.environ.setdefault("GAZEGRAPH_MODELS", str(options.data.parent / "models"))
    # Ratios to peers are taken with one thread each.
    for name in THREAD_VARIABLES:
        os.environ[name] = "1"
    sys.path.append(str(FOLDER.parent / "tests"))  # for the helpers that run live graphs
    short = 0
    for topic in options.topics or [topic for topic in TOPICS if topic not in ONLY_ON_REQUEST]:
        figures = []
        try:
            for figure in importlib.import_module(topic).measure(options.data):
                print(row(topic, figure), flush=True)
                figures.append(figure)
        except MissingDataError as error:
            print(f"{topic:14}not finished: {error}", flush=True)
        else:
            if options.write:
                store_results(topic, figures)
        short += sum(not figure.holds for figure in figures)
    if options.write:
        subprocess.run([sys.executable, FOLDER.parent / "docs/build_figures.py"], check=True)
    return int(bool(short))


if __name__ == "__main__":
    sys.exit(main())
