"""``gazegraph quality``"""

import argparse
import json
from pathlib import Path
from typing import Any

from gazegraph.analysis.quality import measure, quality_table
from gazegraph.cli._study import add_inputs, input_options
from gazegraph.files.storage import protect_inputs
from gazegraph.files.tables import write_parts


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_mutually_exclusive_group().add_argument
    add("--json", action="store_true", help="print a list of objects, for programs")
    add("--out", type=Path, metavar="CSV", help="write a table, with a row for each recording")
    add_inputs(parser)
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> int:
    reports, study = measure(arguments.paths, **input_options(arguments))
    if arguments.out:
        protect_inputs(arguments.out, [source.path for source in study.inputs])
        write_parts(arguments.out, [quality_table(reports)])
        print(f"wrote {arguments.out}")
    else:
        print(json.dumps(reports, indent=2) if arguments.json else "\n\n".join(map(_text, reports)))
    return int(bool(study.log.failures))


def _text(report: dict[str, Any]) -> str:
    lines = [report["file"]]
    for name, value in list(report.items())[1:]:
        if value is not None and not isinstance(value, dict):
            eyes = [(eye, report[eye].get(name)) for eye in ("left", "right") if eye in report]
            each = ", ".join(f"{eye} {_short(own)}" for eye, own in eyes if own is not None)
            lines.append(f"  {name:18} {_short(value)}" + (f"  ({each})" if each else ""))
    return "\n".join(lines)


def _short(value: object) -> str:
    return str(round(value, 3) if isinstance(value, float) else value)
