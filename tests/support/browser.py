"""A page in real Chromium. A script error or a breach of the page's policy fails the test."""

import shutil
import socket
from contextlib import contextmanager

import pytest
from support.expectations import unavailable

from gazegraph.views.monitor.access import HOST

PATIENCE_MS = 60_000
SMALL_LAPTOP = {"width": 1366, "height": 657}


def free_port():
    with socket.create_server((HOST, 0)) as probe:
        return probe.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


@contextmanager
def browser_page(address):
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        unavailable("chromium is not on PATH")
    api = pytest.importorskip("playwright.sync_api")
    api.expect.set_options(timeout=PATIENCE_MS)
    with api.sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=chromium, args=["--disable-gpu", "--disable-quic"]
        )
        page, problems = browser.new_context(viewport=SMALL_LAPTOP).new_page(), []
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", lambda error: problems.append(error.message))
        page.on(
            "console", lambda line: "Security Policy" in line.text and problems.append(line.text)
        )
        page.goto(address)
        page.shows = lambda selector, text: api.expect(page.locator(selector)).to_contain_text(text)
        yield page
        browser.close()
    assert problems == []


def place_of(canvas, x, y):
    """Return where a pixel of a canvas's picture is in the window."""
    width, height = canvas.evaluate("canvas => [canvas.width, canvas.height]")
    box = canvas.bounding_box()
    scale = min(box["width"] / width, box["height"] / height)
    return (
        box["x"] + box["width"] / 2 + (x - (width - 1) / 2) * scale,
        box["y"] + box["height"] / 2 + (y - (height - 1) / 2) * scale,
    )
