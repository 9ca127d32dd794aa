"""The procedure of ``procedure.py``, drawn by PsychoPy. Escape ends it and keeps the recording."""

import math
import time

from procedure import run
from psychopy import event, visual

SIDE = 0.5
"""How far each picture lies from the centre, in PsychoPy's norm units."""


class Display:
    """Each method returns when its frame is on the screen, which is when markers are sent."""

    def __init__(self, window: visual.Window) -> None:
        self.window = window
        self.round = window.size[1] / window.size[0]
        self.dot = self.disc(0.1, "yellow")
        self.toy = visual.ShapeStim(window, vertices="star7", fillColor="red", size=self.size(0.9))
        self.face = [
            ((0, 0), self.disc(0.9, "tan")),
            ((-0.15, 0.12), self.disc(0.12, "black")),
            ((0.15, 0.12), self.disc(0.12, "black")),
            ((0, -0.2), self.disc(0.2, "darkred")),
        ]

    def size(self, height: float) -> tuple[float, float]:
        return height * self.round, height

    def disc(self, height: float, colour: str) -> visual.Circle:
        return visual.Circle(self.window, size=self.size(height), fillColor=colour, edges=64)

    def target(self, x: float, y: float) -> None:
        # gazegraph counts from the top left, 0 to 1; PsychoPy from the centre, -1 to 1, y up.
        self.dot.pos = 2 * x - 1, 1 - 2 * y
        self.dot.size = self.size(0.1 + 0.03 * math.sin(8 * time.perf_counter()))
        self.dot.draw()
        self.blank()

    def pair(self, name: str) -> None:
        side = -SIDE if name == "face left" else SIDE
        for (x, y), part in self.face:
            part.pos = side + x * self.round, y
            part.draw()
        self.toy.pos = -side, 0
        self.toy.draw()
        self.blank()

    def blank(self) -> None:
        """Show what has been drawn since the last frame."""
        self.window.flip()
        if event.getKeys(["escape"]):
            raise SystemExit("stopped with Escape")


if __name__ == "__main__":
    with visual.Window(fullscr=True, units="norm", checkTiming=False) as window:
        run(Display(window))
