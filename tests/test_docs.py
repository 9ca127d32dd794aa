"""The manual agrees with the code."""

import doctest
import importlib
import inspect
import re
import runpy

import pytest
from support.guides import ROOT, commands_of

import gazegraph
from gazegraph import __version__
from gazegraph.cli import build_parser
from gazegraph.cli.launch import parse
from gazegraph.graph.launch_file import find_launch_file, read_launch_file

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
WITH_EXAMPLES = [path for path in sorted(ROOT.glob("src/**/*.py")) if ">>> " in path.read_text()]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


@pytest.mark.parametrize("script", ["build_reference.py", "build_figures.py"])
def test_the_generated_pages_are_current(script, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "docs")
    generated = runpy.run_path(str(ROOT / "docs" / script))["generated_files"]()
    stale = [path.name for path, text in generated.items() if path.read_text() != text]
    assert stale == [], f"run docs/{script}"


@pytest.mark.parametrize("path", WITH_EXAMPLES, ids=lambda path: path.stem)
def test_docstring_examples(path):
    module = ".".join(path.relative_to(ROOT / "src").with_suffix("").parts)
    result = doctest.testmod(importlib.import_module(module.removesuffix(".__init__")))
    assert (result.failed, bool(result.attempted)) == (0, True)


@pytest.mark.parametrize("name", gazegraph.__all__)
def test_each_public_function_has_an_example(name):
    offered = getattr(gazegraph, name)
    assert inspect.isclass(offered) or ">>> " in offered.__doc__


def test_one_version():
    assert f'version = "{__version__}"' in (ROOT / "pyproject.toml").read_text()
    assert f"<version>{__version__}</version>" in (ROOT / "package.xml").read_text()


@each_page
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


@each_page
def test_example_commands_are_accepted(page):
    for words in commands_of(page):
        options = build_parser(words[0]).parse_args(words)
        if words[0] == "launch" and "." not in options.file:
            assert read_launch_file(find_launch_file(options.file), parse(options.arguments)).nodes
