"""Gaze from the limbus and the reflection in the cornea."""
