"""From a Tobii file to a plot of looking time: ``python looking_time.py FILE``."""

# %% Looking time in each half of the screen, second by second
import sys

import matplotlib.pyplot as plt

import gazegraph

halves = {"targets": {"left": {"screen": [0, 0, 0.5, 1]}, "right": {"screen": [0.5, 0, 1, 1]}}}
screen = {"screen_px": [1920, 1080], "screen_mm": [528, 297], "distance_mm": 650}
bins = gazegraph.looking_time(sys.argv[1], "time_course", targets=halves, bin_s=1, **screen)

# %% Plot it
for side in halves["targets"]:
    plt.plot(*bins.filter(target=side)["bin_s", "looking_s"].to_numpy().T, label=side)
plt.gca().set(xlabel="time (s)", ylabel="looking time (s)")
plt.legend().figure.savefig("looking_time.png")
