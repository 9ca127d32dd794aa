"""``gazegraph rig``: plan a rig, print its target, and find its cameras' poses."""

import argparse
import math
from collections.abc import Callable
from functools import partial
from pathlib import Path

from gazegraph.devices.camera_accuracy import accuracy_by_distance, accuracy_of
from gazegraph.errors import InputError
from gazegraph.files.storage import protect_inputs, write_text
from gazegraph.geometry.screen import parse_size
from gazegraph.rig import target
from gazegraph.rig.plan import BLUR_PX, Needs, plan_rig
from gazegraph.rig.rig_file import load_rig, save_rig

_PLAN_OPTIONS = {
    "--sensor-px": ("2448x2048", 16, 32768, "the narrow sensor's width and height"),
    "--pixel-um": ("3.45", 0.5, 30, "the size of its pixels"),
    "--iso": ("1600", 25, 100000, "its sensitivity at the gain that you accept"),
    "--distance-mm": ("500", 100, 5000, "from the camera to the eyes"),
    "--partner-mm": ("550", 100, 5000, "from the eyes to the face that they look at"),
    "--range-mm": ("250x150x150", 0, 3000, "how far the eyes move: across, up and in depth"),
    "--speed-mm-s": ("30", 1, 2000, "the fastest head movement that must stay sharp"),
    "--face-px": ("30", 5, 500, "the height that the partner's reflected face needs"),
    "--f-number": ("4", 0.7, 64, "the aperture"),
}


def _numbers(count: int, low: float, high: float) -> Callable[[str], list[float]]:
    def parse(text: str) -> list[float]:
        try:
            values = parse_size(text)
        except ValueError:
            values = []
        if len(values) != count or not all(low <= value <= high for value in values):
            amount = "a number" if count == 1 else f"{count} numbers joined by x, each"
            raise argparse.ArgumentTypeError(f"give {amount} from {low:g} to {high:g}")
        return values

    return parse


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(required=True, metavar="ACTION")

    def action(name: str, summary: str, run: Callable[..., None]) -> argparse.ArgumentParser:
        added = actions.add_parser(name, help=summary, description=summary)
        added.set_defaults(run=run)
        return added

    add = action("plan", "choose the lens, light and number of cameras", plan).add_argument
    for option, (default, low, high, meaning) in _PLAN_OPTIONS.items():
        shape = ["N"] * (default.count("x") + 1)
        kind, text = _numbers(len(shape), low, high), f"{meaning} (default {default})"
        add(option, type=kind, default=default, metavar="x".join(shape), help=text)
    add("--focal-length-mm", type=_numbers(1, 1, 1000), metavar="N", help="a lens that you have")
    add("--out", type=Path, help="write the rig file here")
    add(
        "--camera-px",
        type=_numbers(2, 16, 32768),
        metavar="NxN",
        help="plan nothing, but say what an ordinary camera of this size gives at each distance",
    )
    add(
        "--view-deg",
        type=_numbers(1, 5, 150),
        default="60",
        metavar="N",
        help="that camera's angle of view, across (default 60)",
    )

    add = action("target", "write the target for 'poses', to print", write_target).add_argument
    add("--out", type=Path, required=True, help="an SVG file")

    summary = "find the narrow cameras' poses from the target, on a running graph"
    add = action("poses", summary, find_poses).add_argument
    add("rig_file", type=Path, help="the rig file that the graph runs with")
    add("--out", type=Path, required=True, help="the new rig file")
    add(
        "--width-mm",
        type=_numbers(1, 50, 1000),
        default=[target.WIDTH_MM],
        metavar="N",
        help=f"the markers' span from left to right, as printed (default {target.WIDTH_MM})",
    )
    add(
        "--topics",
        nargs="+",
        default=[],
        metavar="CAMERA=PREFIX",
        help="where an outside driver publishes, as in wide=/camera/camera/color",
    )
    add("--seconds", type=float, default=300, help="give up after this long (default 300)")
    add("--namespace", default="", help="the graph's namespace")


def plan(arguments: argparse.Namespace) -> None:
    if arguments.camera_px:
        _print_reach(round(arguments.camera_px[0]), arguments.view_deg[0], arguments.out)
        return
    (width, height), (across, up, depth) = arguments.sensor_px, arguments.range_mm
    needs = Needs(
        sensor_px=(round(width), round(height)),
        pixel_size=arguments.pixel_um[0] / 1e6,
        distance=arguments.distance_mm[0] / 1000,
        partner_distance=arguments.partner_mm[0] / 1000,
        head_range=(across / 1000, up / 1000, depth / 1000),
        head_speed=arguments.speed_mm_s[0] / 1000,
        face_px=arguments.face_px[0],
        f_number=arguments.f_number[0],
        iso=arguments.iso[0],
        focal_length=arguments.focal_length_mm and arguments.focal_length_mm[0] / 1000,
    )
    made = plan_rig(needs)
    expected = accuracy_of(made.px_per_metre * needs.distance, needs.distance)
    motor = f"a motor, with {1000 * made.focus_stroke:.2f} mm of lens extension"
    rows = {
        "focal length": f"{1000 * made.lens.focal_length:g} mm at f/{needs.f_number:g}",
        "resolution": f"{made.px_per_metre / 100:.0f} px/cm",
        "reflected face": f"{made.face_px:.0f} px high",
        "field of view": " x ".join(f"{1000 * side:.0f}" for side in made.field_of_view) + " mm",
        "depth of field": f"{1000 * made.depth_of_field:.0f} mm, for {BLUR_PX:g} px of blur",
        "focus": motor if needs.head_range[2] > made.depth_of_field else "fixed",
        "exposure": f"{1000 * made.exposure:.1f} ms at most",
        "light": f"{made.lux:.0f} lux on the face, at ISO {needs.iso:g}",
        "cameras": f"{math.prod(made.grid)} ({made.grid[0]} across, {made.grid[1]} down)",
        "mean error": (
            f"{expected.face_deg:.1f} deg; {expected.lights_deg:.1f} with a lamp; "
            f"{expected.calibrated_deg:.1f} after five looks"
        ),
    }
    print("\n".join(f"{name:16}{value}" for name, value in rows.items()))
    if arguments.out:
        save_rig(arguments.out, made.rig)


def _print_reach(width_px: int, view_deg: float, out: Path | None) -> None:
    if out:
        raise InputError("an ordinary camera needs no rig file; leave out --out")
    print("Mean error in degrees, as measured on adults who face the camera:")
    print("distance_m  eyes_apart_px  iris_radius_px  face alone  with a lamp  after five looks")
    for row in accuracy_by_distance(width_px, view_deg):
        errors = f"{row.face_deg:12.1f}{row.lights_deg:13.1f}{row.calibrated_deg:18.1f}"
        sizes = f"{row.distance_m:10.1f}{row.eyes_apart_px:15.0f}{row.iris_radius_px:16.1f}"
        print(sizes + (errors if math.isfinite(row.face_deg) else "  the face is too small"))


def write_target(arguments: argparse.Namespace) -> None:
    if arguments.out.suffix.lower() != ".svg":
        raise InputError(f"the target is an SVG file; give --out {arguments.out.stem}.svg")
    write_text(arguments.out, target.svg())
    print(f"Open {arguments.out} in a browser and print it at 100 %.")


def find_poses(arguments: argparse.Namespace) -> None:
    from gazegraph.live.graph import join_graph
    from gazegraph.live.rig_survey import survey

    rig = load_rig(arguments.rig_file)
    protect_inputs(arguments.out, [arguments.rig_file])
    prefixes = dict(word.partition("=")[::2] for word in arguments.topics)
    with join_graph(arguments.namespace) as graph:
        say = partial(print, flush=True)
        found = survey(graph, rig, prefixes, arguments.width_mm[0], arguments.seconds, say)
    for camera, error in found:
        rig = rig.with_camera(camera)
        position = ", ".join(f"{1000 * value:.1f}" for value in camera.position)
        rotation = ", ".join(f"{math.degrees(value):.2f}" for value in camera.rotation)
        print(
            f"{camera.name}: at {position} mm, turned {rotation} deg; fits to {1000 * error:.2f} mm"
        )
    save_rig(arguments.out, rig)
