"""One self-contained HTML page about a recording or a study."""

import base64
import math
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import cv2
import jinja2
import polars as pl
from markupsafe import Markup

from gazegraph import __version__
from gazegraph.analysis.accuracy import TruthError, truth_error
from gazegraph.analysis.averages import Averages, Sums
from gazegraph.analysis.log import Written
from gazegraph.analysis.options import StudyOptions
from gazegraph.analysis.results import Results
from gazegraph.analysis.stimulus_gaze import StimulusGaze, add_up, gaze_by_stimulus
from gazegraph.analysis.study import Paths, Study
from gazegraph.arrays import Pixels
from gazegraph.errors import InputError
from gazegraph.files.storage import write_text
from gazegraph.graph import topics
from gazegraph.recordings.bag_reader import Bag
from gazegraph.views import plots
from gazegraph.views.recording_page import MORE_TOPICS, recording_contents
from gazegraph.views.stimulus_pictures import Backdrops
from gazegraph.views.study_page import average_contents

MOST_IN_FULL = 8
"""Of more inputs than this, each gets a row of a table and no section of its own."""
MOST_STIMULI = 40
MOST_ROWS = 200
_JPEG = cv2.IMWRITE_JPEG_QUALITY, 88


@dataclass(frozen=True)
class Report(Written):
    """`truth_errors` are of the recordings that were simulated."""

    truth_errors: list[TruthError]


def report(
    paths: Paths, out: Path | str, *, stimuli: Path | str | None = None, **options: Any
) -> Report:
    """Write one HTML page, readable by this user alone, about a recording or a whole study.

    It has data quality, looking time by condition and over time, heat maps and scan paths (Noton
    and Stark, 1971) over the pictures in the folder `stimuli`, and what was left out. `paths` and
    `options` are those of `looking_time`. A file that cannot be used is listed on the page and in
    the result's `failures`. Raises `InputError` if an option is wrong, or if no file can be used.

    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     rows = [f"{n / 100},1,0\\n" for n in range(100)]
    ...     _ = Path(folder, "P1.csv").write_text("t_s,x_deg,y_deg\\n" + "".join(rows))
    ...     print(report(folder, f"{folder}/report.html"))
    1 recording
    """
    out = Path(out)
    if out.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"a report's name must end in .html, and {out} does not")
    study = Study(paths, StudyOptions.of(options))
    backdrops, averages = Backdrops.find(stimuli, study.targets), Averages()
    group: dict[str, StimulusGaze] = {}
    parts, in_full = [], len(study.inputs) <= MOST_IN_FULL
    for part, sums, gaze in study.each(
        partial(_work, in_full), more=MORE_TOPICS if in_full else ()
    ):
        parts.append(part)
        if not part.is_subject:
            continue
        averages.add(sums)
        # One more than is shown, so that the page can say that there are more.
        add_up(group, {n: g for n, g in gaze.items() if n in group or len(group) <= MOST_STIMULI})
    backdrops.note_missing(group, study.log)
    written = study.finish([part.whole for part in parts])
    shown = dict(list(group.items())[:MOST_STIMULI])
    page = (
        _templates()
        .get_template("report.html.j2")
        .render(
            version=__version__,
            parts=parts,
            recordings=written.recordings,
            excluded=[row for part in parts for row in part.excluded],
            failures=study.log.failures,
            notes=study.log.lines(),
            options=study.options,
            attributions=sorted({words for part in parts for words in part.attributions} - {""}),
            stimuli=[(name, gaze, *backdrops.draw(name, gaze)) for name, gaze in shown.items()],
            more_stimuli=len(group) > MOST_STIMULI,
            **average_contents(averages, study.options.bin_s),
        )
    )
    write_text(out, page, private=True)
    truths = [part.truth for part in parts if part.truth]
    return Report(written.recordings, written.failures, truths)


@dataclass(frozen=True)
class _Part:
    """What the page keeps of one recording."""

    whole: pl.DataFrame
    is_subject: bool
    trials: int
    kept: int
    excluded: list[dict[str, Any]]
    attributions: list[str]
    truth: TruthError | None
    section: Markup


def _work(
    in_full: bool, results: Results, bag: Bag | None
) -> tuple[_Part, Sums, dict[str, StimulusGaze]]:
    recording, template = results.recording, _templates().get_template("report_recording.html.j2")
    terms = recording.bag.messages(topics.TERMS) if recording.bag else []
    excluded = results.table("excluded")
    part = _Part(
        results.table("summary")[:1],
        results.is_subject,
        len(recording.trials),
        int((~results.summary["excluded"][1:]).sum()),
        excluded.to_dicts()[: 1 if results.summary["excluded"][0] else MOST_ROWS],
        [each.attribution for each in terms],
        truth_error(recording),
        Markup(template.render(recording_contents(results, bag)) if in_full else ""),
    )
    return part, Sums.of(results), gaze_by_stimulus(results, MOST_STIMULI + 1)


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"figure": _figure, "svg": _svg_address, "jpeg": _jpeg_address}
    environment.globals |= {"most_rows": MOST_ROWS, "time_axis": plots.TIME_AXIS}
    return environment


def _figure(value: float | None, form: str, unit: str = "") -> str:
    return (
        "\N{EN DASH}" if value is None or not math.isfinite(value) else format(value, form) + unit
    )


def _svg_address(svg: str) -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(svg.encode()).decode()


def _jpeg_address(picture: Pixels, width: int) -> str:
    scale = min(width / picture.shape[1], 1)
    small = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    data = cv2.imencode(".jpg", small, _JPEG)[1].data
    return "data:image/jpeg;base64," + base64.b64encode(data).decode()
