"""Late gaze, reloads, a second tab and a second screen, in a real browser."""

import re
from contextlib import closing

from support.browser import browser_page, free_port
from support.expectations import repeating
from support.lab import Lab

from gazegraph.graph import topics
from gazegraph.views.monitor.access import address


def test_every_tab_follows_a_calibration_on_a_second_screen_although_gaze_is_late(tmp_path):
    port = free_port()
    lab = Lab(tmp_path, port)

    def tick():
        lab.look(0.5, seconds=0.1, late=1)
        lab.report_health()
        lab.settle()

    with closing(lab), repeating(tick, 0.1), browser_page(address(port)) as page:
        page.shows("#status", "Gaze is 1.0 s late")
        page.fill("#participant", "P01")
        page.check("#consent")
        page.press("#participant", "Enter")
        page.shows("#consent-state", "Consent given")
        with page.expect_popup() as opened:
            page.click("#second-screen")
        screen = opened.value
        screen.wait_for_load_state()
        page.click("#second-screen")
        screen.reload()
        page.reload()
        screen.click("#stimuli")
        page.wait_for_function("() => window.participantWindow?.document.fullscreenElement")
        page.select_option("#pattern", "1")
        page.click("#calibrate")
        page.shows("#progress", "Calibration: target 1 of 1")
        page.shows("#solution", "1 of 1 points kept")

        page.click("summary:text('More')")
        page.fill("#file", "p01.yaml")
        other = page.context.new_page()
        other.goto(address(port))
        assert other.locator("#screen-points button").inner_text() == "0.6°"
        assert other.inner_text("#consent-state") == "Consent given"
        page.check("#manual")
        page.click("#validate")
        other.wait_for_selector("#run:visible")
        other.fill("#participant", "P02")
        other.dblclick("#start-session")
        other.close()
        page.shows("#toast", re.compile("Stopped|new session"))
        page.shows("#calibrated", "none yet")
        assert page.input_value("#file") == page.inner_text("#solution") == ""
    assert len({session.id for session in lab.sent[topics.SESSION] if session.id}) == 2
