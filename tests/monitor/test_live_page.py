"""An experimenter's round on the simulated screen rig: real nodes, and a real browser."""

import os
import re
import signal
from contextlib import contextmanager

import pytest
from support.browser import browser_page, free_port, is_listening
from support.live import live_graph

from gazegraph.graph import topics
from gazegraph.launching.simulated_rigs import simulated_rig
from gazegraph.messages.study import MarkerKind
from gazegraph.views.monitor.access import address

pytestmark = pytest.mark.live
NODES = {"tobii_driver", "recalibrator", "attention", "monitor", "recorder"}
PARTICIPANT = "<b>P01</b>"


@contextmanager
def hanging(pid):
    os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(pid, signal.SIGCONT)


def test_watch_record_calibrate_and_leave(tmp_path):
    port = free_port()
    arguments = simulated_rig("screen", tmp_path, 60) | {"monitor_port": port, "record": tmp_path}
    with live_graph("screen", only=NODES, namespace="lab", **arguments) as graph:
        node, markers = graph.client.node, graph.client.collect(topics.MARKERS)
        calibrations = graph.client.collect(topics.TRACKER)

        def follows_gaze():
            return "monitor" in {
                s.node_name for s in node.get_subscriptions_info_by_topic("/lab/gaze")
            }

        def stimuli():
            return [marker for marker in markers if marker.kind == MarkerKind.STIMULUS_ON]

        graph.wait(lambda: is_listening(port) and graph.health("monitor") and calibrations)
        assert not follows_gaze()
        with browser_page(address(port)) as page:
            page.shows("#looks", re.compile("partner's face|toy"))
            page.shows("#nodes", "tobii_driver")
            assert follows_gaze()
            assert "#" not in page.url

            page.shows("#record", "Stop recording")
            page.click("#record")
            page.shows("#recording", "Not recording")
            page.fill("#participant", PARTICIPANT)
            page.check("#consent")
            page.click("#start-session")
            page.shows("#participant-now", PARTICIPANT)
            page.shows("#recording", "● Recording")
            assert not page.is_checked("#consent")

            page.select_option("#pattern", "3")
            page.select_option("#figure", "child")
            page.click("#calibrate")
            page.shows("#solution", "Click a point to redo it")
            page.locator("#screen-points button").last.click()
            graph.wait(lambda: [c.reason for c in calibrations].count("solve") == 2)
            assert [(m.screen_x, m.screen_y) for m in stimuli()[-2:]] == [(0.9, 0.9)] * 2

            page.wait_for_selector("#stimuli", state="hidden")
            page.click("#validate")
            page.shows("#accuracy", re.compile(r"Validation: accuracy \d"))
            page.shows("#calibrated", "in force")
            health = page.locator("#health").bounding_box()
            assert health["y"] + health["height"] <= page.viewport_size["height"]

            page.click("summary:text('More')")
            page.click("#grid")
            graph.wait(lambda: stimuli()[-1].label == "target 2")
            page.keyboard.press("Escape")
            page.shows("#toast", "Stopped before the last target")
            graph.wait(lambda: markers[-1].kind == MarkerKind.TRIAL_END)
            assert markers[-2].kind == MarkerKind.STIMULUS_OFF
            assert stimuli()[-1].screen_x in (0.1, 0.3, 0.5, 0.7, 0.9)

            with hanging(graph.pid("monitor")):
                page.shows("#status", "Not connected")
                page.shows("#recording", "Recording unknown")
                page.shows("#target", "unknown")
            page.shows("#recording", "● Recording")
            with hanging(graph.pid("recorder")):
                page.reload()
                page.shows("#recording", "Recorder does not answer")
                page.shows("#nodes", re.compile("recorder: (silent|does not)"))
        graph.wait(lambda: not follows_gaze())
