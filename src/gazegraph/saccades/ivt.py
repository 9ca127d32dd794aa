"""The cleaning and the three-threshold I-VT of SacCalib (Huang and Bulling, 2019)."""

import numpy as np

from gazegraph.saccades import cleaning
from gazegraph.saccades.labels import FIXATION, LOST, SACCADE, Labelled, Window, last_while

DETECTION_SPEED, START_SPEED, FINAL_SPEED = 100.0, 60.0, 60.0  # degrees a second
JITTER_HZ = 100
CUTOFF_HZ = 50
LONGEST_SECONDS = 0.3


def label(window: Window) -> Labelled:
    """Label saccades and lost samples; all else is fixation."""
    steady = cleaning.remove_jitter(window.degrees, round(0.35 / JITTER_HZ / window.period))
    filled = cleaning.fill_gaps(window.times, steady, window.period)
    smooth = cleaning.low_pass(filled, CUTOFF_HZ * window.period)
    speeds = cleaning.lengths(*cleaning.velocities(window.times, smooth, 1))

    detections, _ = cleaning.runs(speeds > DETECTION_SPEED)
    back, ahead = (window.paths(detections, way * LONGEST_SECONDS) for way in (-1, 1))
    firsts = last_while(back, speeds[back] > START_SPEED)
    lasts = last_while(ahead, speeds[ahead] > FINAL_SPEED)

    labels = np.where(cleaning.cover(len(window), firsts, lasts + 1), SACCADE, FIXATION)
    labels[np.isnan(smooth[:, 0])] = LOST
    return Labelled(labels.astype(np.int8), smooth, speeds)
