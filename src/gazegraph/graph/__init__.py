"""Stages, topics, launch files and the in-process runner."""
