"""Does an infant look longer at a face than at a toy? Each trial waits for a look at the centre.

Run on its own, it prints what it would draw. ``with_psychopy.py`` draws it.
"""

import argparse
import time

import gazegraph

CENTRE = (0.5, 0.5)
NEAR_THE_CENTRE = (0.4, 0.35, 0.6, 0.65)
PAIRS = ("face left", "face right")
"""The stimuli's names in areas.yaml."""


def run(display) -> None:
    """`display` has ``target(x, y)``, ``pair(name)`` and ``blank()``, which each draw one frame."""
    options = parse_options()
    rig = {"source": options.source} if options.source else {"simulated": True}
    with gazegraph.Experiment("screen", study=options.out, **rig) as study:
        study.start_session(options.participant, consent=options.consent)
        study.calibrate(display.target)
        print(f"Accuracy: {study.validate(display.target):.2f} degrees")
        for number in range(options.trials):
            if attract(study, display):
                show_pair(study, display, number, options.seconds)
            else:
                study.note(f"trial {number + 1} skipped: no look at the centre")
        display.blank()


def attract(study, display) -> bool:
    """Return whether the infant looked at the centre, which also checks the tracker's drift."""
    study.freeze(False)
    display.target(*CENTRE)
    with study.stimulus("centre", at=CENTRE):
        looked = study.wait_for_look(
            NEAR_THE_CENTRE, 0.3, timeout=10, meanwhile=lambda: display.target(*CENTRE)
        )
        if looked:
            study.anchor(CENTRE, 0.2)
    study.freeze()  # so that the correction does not change within a trial
    return looked


def show_pair(study, display, number: int, seconds: float) -> None:
    pair = PAIRS[number % len(PAIRS)]
    display.pair(pair)
    with study.trial(number + 1), study.stimulus(pair):
        end = time.perf_counter() + seconds
        while time.perf_counter() < end:
            display.pair(pair)
        display.blank()


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("participant")
    parser.add_argument("--source", help="auto, or a tracker's address; default: the simulator")
    parser.add_argument("--consent", action="store_true", help="the guardian agreed to recording")
    parser.add_argument("--out", default="study", help="the folder for all participants' bags")
    parser.add_argument("--trials", type=int, default=4)
    parser.add_argument("--seconds", type=float, default=5.0, help="how long each pair is shown")
    return parser.parse_args()


class Printer:
    """Stands in for a screen of 60 frames a second."""

    shown = ""

    def target(self, x: float, y: float) -> None:
        self.show(f"target at {x}, {y}")

    def pair(self, name: str) -> None:
        self.show(name)

    def blank(self) -> None:
        self.show("blank")

    def show(self, picture: str) -> None:
        if picture != self.shown:
            print(picture, flush=True)
        self.shown = picture
        time.sleep(1 / 60)


if __name__ == "__main__":
    run(Printer())
