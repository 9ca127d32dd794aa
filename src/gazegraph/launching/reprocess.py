"""Runs a rig's stages again on what a bag holds, in one process, into a new bag."""

import json
from collections import deque
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from tqdm import tqdm

from gazegraph import __version__
from gazegraph.errors import InputError, naming
from gazegraph.files.storage import Document, dump_yaml, read_yaml, refusing_damage
from gazegraph.geometry.screen import ScreenGeometry, write_screen
from gazegraph.graph import topics
from gazegraph.graph.calibrated import CalibratedStage
from gazegraph.graph.health import Level
from gazegraph.graph.pipeline import Pipeline
from gazegraph.graph.stage import Stage, stage_type
from gazegraph.graph.topics import Topic
from gazegraph.launching.launch_file import (
    find_launch_file,
    read_launch_file,
    read_parameters,
    stage_parameters,
)
from gazegraph.launching.run_ahead import RunAhead
from gazegraph.messages.attention import Targets
from gazegraph.messages.base import SECOND, Header, Message
from gazegraph.messages.camera import Image
from gazegraph.messages.study import Calibration, Settings
from gazegraph.recordings.bag_reader import Bag, NoDataError
from gazegraph.recordings.bag_writer import BagWriter, require_vacant

INPUTS: dict[str, Topic[Any]] = {
    "eye_cropper": topics.NARROW_IMAGE,
    "limbus_tracker": topics.EYE_IMAGE,
    "gaze_estimator": topics.EYE_LIMBUS,
    "pupil_tracker": topics.NARROW_IMAGE,
    "gaze_mapper": topics.EYE_FEATURES,
    "recalibrator": topics.GAZE_RAW,
    "corneal_view": topics.EYE_IMAGE,
    "attention": topics.GAZE,
}
"""The nodes that can run again, in the order of the flow, and the topic that drives each."""
FRAMES_WORTH_A_PROCESS = 300
_CALIBRATION_FILES = {"gaze_estimator": "profile", "gaze_mapper": "mapping", "recalibrator": "warp"}
_LEARNT_AGAIN = "fit", "head", "mapping", "screen"
_LONGEST_BACKLOG = 5 * SECOND


@dataclass(frozen=True)
class Changes:
    """What differs from the recorded run. `parameters` are by node, and win over `params_file`."""

    parameters: Mapping[str, Document] = field(default_factory=dict)
    params_file: Path | None = None
    rig: str | None = None
    first_node: str | None = None


def reprocess(bag: Bag, out: Path, changes: Changes, alone: bool = False) -> list[str]:
    """Write the new bag, whole or not at all, and return the errors that the stages reported.

    A run that is `alone` shows its progress in a terminal, and gives the limbus tracker, which is
    half of the work, a second core. The result is the same.
    """
    require_vacant(out)
    out.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".", dir=out.parent) as scratch:
        partial_bag = Path(scratch, "bag")
        run = _Run(bag, changes, Path(scratch))
        if alone and bag.count(topics.EYE_IMAGE) >= FRAMES_WORTH_A_PROCESS:
            run.run_ahead("limbus_tracker")
        with BagWriter(partial_bag, bag.namespace) as writer:
            errors = run.into(writer, show_progress=alone)
        partial_bag.replace(out)
    return errors


class _Run:
    """The stages as they were when the recording began, but for the changes."""

    def __init__(self, bag: Bag, changes: Changes, scratch: Path) -> None:
        self._bag, self._changes, self._scratch = bag, changes, scratch
        self._settings = {settings.stage: settings for settings in bag.messages(topics.SETTINGS)}
        self._stages: dict[str, Stage[Any]] = {}
        self._calibrations: dict[CalibratedStage[Any], deque[tuple[int, Calibration]]] = {}
        self._replaced: set[str] = set()
        self._time = bag.start
        rig = changes.rig or bag.rig
        if not rig:
            raise NoDataError(f"the topics of {bag.path} do not tell its rig; give --rig")
        nodes = read_launch_file(find_launch_file(rig), {}).nodes
        defaults = {node.executable: node.parameters() for node in nodes}
        available = set(bag.topics)
        for name in _from_node(changes.first_node or self._first_node()):
            if name in defaults and INPUTS[name] in available:
                self._stages[name] = stage = self._build(name, defaults[name])
                available |= {outlet.topic for outlet in stage.outlets}
        if not self._stages:
            raise NoDataError(f"{bag.path} holds nothing for the {rig} rig's nodes to start from")
        for name in {*changes.parameters, changes.first_node or ""} - {"", *self._stages}:
            raise InputError(
                f"{name} does not run on {bag.path}; only {', '.join(self._stages)} do"
            )

    def run_ahead(self, name: str) -> None:
        if name == next(iter(self._stages)):
            self._stages[name] = RunAhead(self._stages[name], self._bag)

    def into(self, writer: BagWriter, show_progress: bool) -> list[str]:
        stages = self._stages.values()
        for stage in stages:
            # The recorded anchors are the application's word, and are not sent a second time.
            stage.outlets = [o for o in stage.outlets if o.topic is not topics.ANCHORS]
        pipeline = Pipeline(stages)
        results = {o.topic for stage in stages for o in stage.outlets if o.topic.kind is not Image}
        for topic in results:
            pipeline.listen(topic, partial(self._write, writer, topic))
        for name, stage in self._stages.items():
            values = json.dumps(asdict(stage.parameters)).replace(str(self._scratch), "")
            settings = Settings(Header(self._time), name, name, __version__, values)
            self._write(writer, topics.SETTINGS, settings)
        inputs = {inlet.topic.name for stage in stages for inlet in stage.inlets}
        driving = INPUTS[next(iter(self._stages))]
        errors: dict[str, None] = {}
        kept = [topic for topic in self._bag.topics if topic not in results]
        records, total = self._bag.records(*kept), self._bag.count(*kept)
        hidden = None if show_progress else True
        with pipeline:
            for source, time, data in tqdm(records, None, total, unit_scale=True, disable=hidden):
                topic, self._time = source.topic, time
                if topic is not topics.SETTINGS or source.decode(data).stage not in self._stages:
                    writer.write_data(source.stored, data, self._time)
                if topic.name in inputs:
                    message = source.decode(data)
                    if topic is driving:
                        self._restore_calibrations(message.header.stamp)
                    pipeline.send(topic, message)
                    errors |= self._errors()
        return list(errors)

    def _write(self, writer: BagWriter, topic: Topic[Any], message: Message) -> None:
        writer.write(topic, message, self._time)

    def _errors(self) -> dict[str, None]:
        return {
            f"{name}: {text}": None
            for name, stage in self._stages.items()
            for level, text in stage.health.problems.values()
            if level == Level.ERROR
        }

    def _first_node(self) -> str:
        """The cropper steers the camera's window, so recorded crops cannot be bettered."""
        return "limbus_tracker" if topics.EYE_IMAGE in self._bag else "eye_cropper"

    def _build(self, name: str, defaults: Document) -> Stage[Any]:
        kind, changes, bag = stage_type(name), self._changes, self._bag
        with refusing_damage(f"the settings in {bag.path}"):
            recorded = json.loads(self._settings[name].parameters) if name in self._settings else {}
            known = {parameter.name for parameter in fields(kind.parameters_type)}
            values = {key: value for key, value in (defaults | recorded).items() if key in known}
        # Files may have changed or gone since. What they held is in the bag.
        calibration_file = _CALIBRATION_FILES.get(name, "")
        values |= dict.fromkeys(known & {calibration_file, "targets_file", "screen_file"}, "")
        if "screen_file" in known and (screens := list(bag.messages(topics.SCREEN))):
            values["screen_file"] = str(path := self._scratch / "recorded_screen.yaml")
            write_screen(path, ScreenGeometry.from_message(screens[0]))
        if changes.params_file:
            full_name = f"/{bag.namespace}/{name}".replace("//", "/")
            values |= read_parameters(changes.params_file, full_name)
        values |= changes.parameters.get(name, {})
        with naming(name):
            stage = kind(stage_parameters(name, values))
        if isinstance(stage, CalibratedStage):
            self._calibrate(name, stage, values.get(calibration_file, ""))
        elif stage.kept is topics.ALL_TARGETS:
            stage.restore(self._targets(keep_files=not values["targets_file"]))
        return stage

    def _calibrate(self, name: str, stage: CalibratedStage[Any], file: str) -> None:
        """Put a later calibration in force, or else queue the recorded ones."""
        if file:
            self._replaced.add(name)
            document = read_yaml(Path(file).expanduser())
            stage.adopt(document, file)
            # As the first session's own, so that the start of that session does not reset it.
            session = next((s.id for s in self._bag.messages(topics.SESSION) if s.id), "")
            stage.restore(Calibration(Header(), session, "load", dump_yaml(document)))
        elif not self._replaced:  # A warp corrects one mapping, and would harm another.
            recorded = [(time, s.decode(data)) for s, time, data in self._bag.records(stage.kept)]
            if recorded and recorded[0][1].header.stamp < self._bag.start:
                stage.restore(recorded.pop(0)[1])
            self._calibrations[stage] = deque(
                (time, message)
                for time, message in recorded
                if stage.kept is not topics.WARP or message.reason not in _LEARNT_AGAIN
            )

    def _restore_calibrations(self, stamp: int) -> None:
        for stage, queue in self._calibrations.items():
            while (
                queue
                and queue[0][1].header.stamp < stamp
                and queue[0][0] < self._time + _LONGEST_BACKLOG
            ):
                message = queue.popleft()[1]
                stage.restore(message)
                if message.reason != "freeze":  # which announces itself
                    stage.announce(message.reason)

    def _targets(self, keep_files: bool) -> Targets:
        first = next(self._bag.messages(topics.ALL_TARGETS), Targets(Header()))
        if keep_files:
            first.targets = [replace(target, file="") for target in first.targets]
        return first


def _from_node(first: str) -> list[str]:
    if first not in INPUTS:
        raise InputError(f"{first!r} cannot run again; the nodes that can are {', '.join(INPUTS)}")
    return list(INPUTS)[list(INPUTS).index(first) :]
