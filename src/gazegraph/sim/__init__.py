"""Simulated people and devices, with ground truth."""
