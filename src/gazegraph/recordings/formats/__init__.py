"""One reader for each kind of gaze file."""
