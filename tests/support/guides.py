"""The manual's own commands, for the tests that run them."""

import re
import shlex
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def commands_of(page):
    """Return the words, after the program's name, of each gazegraph command on a page."""
    blocks = re.findall(r"```(?:sh|bash)\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    lines = "".join(blocks).replace("\\\n", " ").splitlines()
    ours = (line for line in lines if re.match(r"(gazegraph|\./run) (?!test|lint|bench)", line))
    return [shlex.split(line, comments=True)[1:] for line in ours]


def run_guide(page, gazegraph):
    """Run a page's commands with the fixture `gazegraph`, in the working folder."""
    for words in commands_of(page):
        gazegraph(*words)
