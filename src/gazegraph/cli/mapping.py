"""``gazegraph mapping``: fit, apply and compare pupil and glint mappings."""

import argparse
import math
from pathlib import Path
from typing import Any

from gazegraph.files.storage import protect_inputs
from gazegraph.files.tables import write_table
from gazegraph.mapping import all_mappings
from gazegraph.mapping.files import UNITS
from gazegraph.mapping.jobs import apply_mapping, compare_mappings, fit_mapping
from gazegraph.views.mapping_comparison import as_text, write_error_map

_FEATURES = "pupil_u, pupil_v, g0_u, g0_v, g1_u, ..."


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(required=True, metavar="ACTION")

    fit = actions.add_parser("fit", help="fit a mapping to calibration points")
    _add_calibration_options(fit)
    fit.add_argument(
        "--model",
        default="default",
        metavar="NAME",
        help=f"{', '.join(all_mappings())}, or one from --polynomials (default: default)",
    )
    fit.add_argument(
        "--unit",
        choices=UNITS,
        help="the targets' unit, from the screen's top left (screen is 0 to 1); the node "
        "gaze_mapper takes only mappings that state it",
    )
    fit.add_argument("--out", type=Path, required=True, metavar="YAML", help="the mapping to write")
    fit.set_defaults(run=_fit)

    apply = actions.add_parser("apply", help="turn pupils and glints into points of gaze")
    apply.add_argument("mapping", type=Path, metavar="YAML", help="a mapping from fit or the node")
    apply.add_argument("samples", type=Path, metavar="CSV", help=f"{_FEATURES}; empty if missing")
    apply.add_argument(
        "--out", type=Path, required=True, metavar="CSV", help="valid, x, y for each sample"
    )
    apply.set_defaults(run=_apply)

    compare = actions.add_parser("compare", help="print every model's leave-one-out error")
    _add_calibration_options(compare)
    compare.add_argument(
        "--out", type=Path, metavar="DIR", help="also write models.csv and error_map.png there"
    )
    compare.set_defaults(run=_compare)


def _add_calibration_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "points",
        type=Path,
        metavar="CSV",
        help=f"target_x, target_y, {_FEATURES}; a target may have many rows",
    )
    parser.add_argument(
        "--camera",
        type=_position,
        metavar="X,Y",
        help="the camera in the targets' plane and unit; write --camera=-5,3 if X is negative",
    )
    parser.add_argument("--lights", type=Path, metavar="CSV", help="the lights' x, y, likewise")
    parser.add_argument("--polynomials", type=Path, metavar="YAML", help="custom polynomials")


def _position(text: str) -> tuple[float, float]:
    try:
        x, y = map(float, text.split(","))
    except ValueError:
        raise argparse.ArgumentTypeError(f"write two numbers as in 0.5,1.2, not {text!r}") from None
    return x, y


def _settings(arguments: argparse.Namespace, *results: Path) -> dict[str, Any]:
    for result in results:
        protect_inputs(result, [arguments.points, arguments.lights, arguments.polynomials])
    return {name: getattr(arguments, name) for name in ("camera", "lights", "polynomials")}


def _fit(arguments: argparse.Namespace) -> None:
    fitted = fit_mapping(arguments.points, arguments.model, **_settings(arguments, arguments.out))
    fitted.save(arguments.out, arguments.unit)
    mapping, validation = fitted.mapping, fitted.validation
    for x, y in mapping.rejected_:
        print(f"left out the target at {x:g}, {y:g}: the person seems to have looked elsewhere")
    error = (
        "too few to measure the error"
        if math.isnan(validation.rms_error)
        else f"leave-one-out error {validation.rms_error:.3g} (RMS, in the targets' unit)"
    )
    print(f"{mapping.name}: {validation.kept.sum()} targets, {error}")


def _apply(arguments: argparse.Namespace) -> None:
    protect_inputs(arguments.out, [arguments.mapping, arguments.samples])
    write_table(arguments.out, apply_mapping(arguments.mapping, arguments.samples).to_dict())


def _compare(arguments: argparse.Namespace) -> None:
    results = [arguments.out / name for name in ("models.csv", "error_map.png") if arguments.out]
    comparison = compare_mappings(arguments.points, **_settings(arguments, *results))
    print(as_text(comparison.to_frame()))
    if results:
        table, picture = results
        write_table(table, comparison.to_frame().to_dict())
        write_error_map(picture, comparison.validations)
