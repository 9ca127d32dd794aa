"""The finder under its former names, until its callers have moved."""

from gazegraph.faces.finder import BlazeFace as Haar
from gazegraph.faces.finder import FaceFinder as FaceDetector
from gazegraph.faces.finder import load_finder as load_detector

__all__ = ["FaceDetector", "Haar", "load_detector"]
