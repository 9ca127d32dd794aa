"""A small study of gaze files whose answers are known."""

import numpy as np

from gazegraph.files.tables import write_table

GEOMETRY = "--screen-px", "1000x800", "--screen-mm", "400x320", "--distance-mm", 650
SIZES = {"screen_px": (1000, 800), "screen_mm": (400, 320), "distance_mm": 650}
AREAS = """\
stimuli:
  novel left: {novel: {screen: [0, 0, 0.5, 1]}, familiar: {screen: [0.5, 0, 1, 1]}}
  novel right: {novel: {screen: [0.5, 0, 1, 1]}, familiar: {screen: [0, 0, 0.5, 1]}}
"""


def write_gaze(path, x, times=None, **more):
    times = np.arange(len(x)) / 100 if times is None else times
    y = 400 + np.random.default_rng(0).normal(0, 0.5, len(x)) + 0 * x
    write_table(path, {"t_s": times, "x_px": x, "y_px": y, **more})
    return path


def write_study(folder, condition="hard"):
    """Return the words that give a command two people's four seconds, from 10 s on their clock.

    Both look left, and right from 1.5 s (P1) or 1 s (P2); P1 left again from 2.5 s. P2 is lost
    from 3 s. The novel picture is left in the first two seconds, and right in the others.
    """
    t, rows = np.arange(400) / 100, ["file,trial,stimulus,start_s,end_s,condition"]
    gaze = {
        "P1": np.where((t < 1.5) | (t >= 2.5), 250.0, 750),
        "P2": np.select([t < 1, t < 3], [250, 750], np.nan),
    }
    for name, x in gaze.items():
        write_gaze(folder / "study" / name / "gaze.csv", x, 10 + t)
        rows += [
            f"{name}/gaze.csv,first,novel left,10,12,easy",
            f"{name}/gaze.csv,second,novel right,12,14,{condition}",
        ]
    (folder / "trials.csv").write_text("\n".join(rows))
    (folder / "areas.yaml").write_text(AREAS)
    return folder / "study", "--targets", folder / "areas.yaml", "--trials", folder / "trials.csv"


def write_track(path):
    """Two seconds. Person 1 looks at the camera; in the last half, unsurely, and 2 looks aside."""
    rows = [(frame, 1, 0.0, 2 if frame < 30 else 40, "left") for frame in range(40)]
    rows += [(frame, 2, 0.8, 2, "away") for frame in range(30, 40)]
    frame, person, x, error, side = map(np.array, zip(*sorted(rows), strict=True))
    columns = {"frame": frame, "t_s": frame / 20, "person": person, "status": ["valid"] * 50}
    columns |= {"gaze_x": x, "gaze_y": 0 * x, "gaze_z": -np.sqrt(1 - x * x), "error95_deg": error}
    eyes = {"eye_x_mm": 0 * x, "eye_y_mm": 0 * x, "eye_z_mm": 600 + 0 * x}
    write_table(path, columns | eyes | {"side": side})
    return path
