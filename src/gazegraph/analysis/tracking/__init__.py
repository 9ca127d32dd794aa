"""Gaze from videos, pictures and frames tables, without ROS."""
