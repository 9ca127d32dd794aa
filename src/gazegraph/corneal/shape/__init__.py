"""The limbus's shape as a cue: a model of the eye, fitted to outlines."""
