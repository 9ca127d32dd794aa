"""``gazegraph mapping``: fit, apply and compare pupil and glint mappings."""

import argparse
import math
from pathlib import Path
from typing import Any

import numpy as np

from gazegraph.errors import InputError
from gazegraph.files.storage import protect_inputs, write_yaml
from gazegraph.files.tables import write_table
from gazegraph.mapping import all_mappings, create_mapping, fit_and_validate, load_mapping
from gazegraph.mapping.descriptors import read_polynomials
from gazegraph.mapping.files import UNITS, MappingFile
from gazegraph.mapping.tables import read_calibration, read_features, read_lights
from gazegraph.mapping.validation import Validation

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
    if (arguments.camera is None) != (arguments.lights is None):
        raise InputError("give both --camera and --lights, or neither")
    return {
        "camera": arguments.camera,
        "lights": arguments.lights and read_lights(arguments.lights),
        "polynomials": read_polynomials(arguments.polynomials) if arguments.polynomials else (),
    }


def _fit(arguments: argparse.Namespace) -> None:
    mapping = create_mapping(arguments.model, **_settings(arguments, arguments.out))
    validation = fit_and_validate(mapping, *read_calibration(arguments.points))
    write_yaml(
        arguments.out, MappingFile.validated(mapping, validation, arguments.unit).to_document()
    )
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
    x, y = load_mapping(arguments.mapping).predict(read_features(arguments.samples)).T
    write_table(arguments.out, {"valid": np.isfinite(x), "x": x, "y": y})


def _compare(arguments: argparse.Namespace) -> None:
    from gazegraph.views import mapping_comparison as view

    results = [arguments.out / name for name in ("models.csv", "error_map.png") if arguments.out]
    mappings = all_mappings(**_settings(arguments, *results))
    features, targets = read_calibration(arguments.points)
    outcomes: dict[str, Validation | InputError] = {}
    for name, mapping in mappings.items():
        try:
            outcomes[name] = fit_and_validate(mapping, features, targets)
        except InputError as refusal:
            outcomes[name] = refusal
    validations = {name: v for name, v in outcomes.items() if isinstance(v, Validation)}
    if not validations:
        raise InputError(f"{arguments.points}: {outcomes['default']}")
    summary = view.summarise(outcomes)
    print(view.as_text(summary))
    if results:
        write_table(results[0], summary)
        view.write_error_map(results[1], validations)
