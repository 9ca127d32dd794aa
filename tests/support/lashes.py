"""What makes a real infrared frame hard: things that are darker than the pupil."""

import cv2
import numpy as np


def with_dark_lashes_and_corners(pixels, pupil, seed):
    random, (height, width) = np.random.default_rng(seed), pixels.shape
    y, x = np.indices(pixels.shape)
    shade = np.clip(2.4 - 1.7 * np.hypot(2 * x / width - 1, 2 * y / height - 1), 0, 1)
    pixels = ((0.85 * pixels + 25) * shade).astype(np.uint8)
    for angle in np.arange(8) * np.pi / 4:
        root = pupil + 0.33 * width * np.array([np.cos(angle), np.sin(angle)])
        for start, end in (root + random.normal(0, width / 45, (12, 2, 2))).astype(int).tolist():
            cv2.line(pixels, start, end, 3, width // 70)
    return cv2.GaussianBlur(pixels, (0, 0), 0.7)
