"""Learning a warp that corrects a screen tracker's gaze."""
