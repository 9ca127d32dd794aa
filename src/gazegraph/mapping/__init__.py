"""Pupil and glint detection, and their mappings to a screen."""
