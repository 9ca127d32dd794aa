"""Moved to `gazegraph.graph.launch_file`; this goes once its callers have followed."""

from gazegraph.graph.launch_file import *  # noqa: F403
