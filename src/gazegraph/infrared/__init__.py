"""The pupil and glints in infrared pictures, and gaze from them."""
