"""How striking are the bends that real, undistorted trackers fake? ``STRIKING_CHI_SQUARE``.

    python fitting/faked_bends.py ../shared/data

Slow trackers, whose saccades the product passes over, are measured too: a faster one may filter
as they do.
"""

import sys
from math import inf
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "benchmarks"))

from saccade_sessions import eyelink_people, tobii_people

from gazegraph.recalibration import straightness
from gazegraph.recalibration.distortion import extent
from gazegraph.recalibration.offline import Track
from gazegraph.recalibration.steps import finish
from gazegraph.saccades.events import detect_events

MARGIN = 1.5


def faked(track: Track) -> float:
    screen = track.screen
    events = detect_events(track.times, screen.to_degrees(track.points))
    paths = [(e.times, screen.from_degrees(e.degrees)) for e in events if e.kind == "saccade"]
    bends = [bend for path in paths if (bend := straightness.measure_bend(*path, extent(screen)))]
    return straightness.chi_square(*finish(straightness.weigh_bends(bends)))


if __name__ == "__main__":
    straightness.LONGEST_STEP_SECONDS = inf
    data = Path(sys.argv[1])
    values = [faked(track) for track in (*tobii_people(data), *eyelink_people(data))]
    print("faked:", *(f"{value:.0f}" for value in values))
    print(f"STRIKING_CHI_SQUARE = {MARGIN * max(values):.0f}")
