"""Runs a rig's stages again on what a bag holds, in one process, into a new bag."""

import json
import shutil
from collections import deque
from collections.abc import Callable
from dataclasses import asdict, fields, replace
from functools import partial
from pathlib import Path
from typing import Any

from tqdm import tqdm

from gazegraph import __version__
from gazegraph.errors import InputError, naming
from gazegraph.files.storage import PRIVATE_FOLDER, Document, dump_yaml, read_yaml, refusing_damage
from gazegraph.geometry.screen import ScreenGeometry, write_screen
from gazegraph.graph import topics
from gazegraph.graph.calibrated import CalibratedStage
from gazegraph.graph.health import Level
from gazegraph.graph.launch_description import stage_parameters
from gazegraph.graph.pipeline import Pipeline
from gazegraph.graph.rigs import find_rig
from gazegraph.graph.stage import Stage, in_flow_order, stage_type
from gazegraph.graph.topics import Delivery, Topic
from gazegraph.launching.changes import Changes
from gazegraph.launching.run_ahead import RunAhead
from gazegraph.messages.attention import Targets
from gazegraph.messages.base import SECOND, Header, Message
from gazegraph.messages.camera import Image
from gazegraph.messages.study import Calibration, Settings
from gazegraph.recordings.bag_reader import Bag, NoDataError
from gazegraph.recordings.bag_writer import BagWriter, require_vacant

FRAMES_WORTH_A_PROCESS = 300
_LEARNT_AGAIN = "fit", "head", "mapping", "screen"
_LONGEST_BACKLOG = 5 * SECOND


def reprocess(bag: Bag, out: Path, changes: Changes, alone: bool = False) -> list[str]:
    """Write the new bag, whole or not at all, and return the errors that the stages reported.

    A run that is `alone` shows its progress in a terminal, and gives a first stage that works on
    pictures, which is half of the work, a second core. The result is the same.
    """
    require_vacant(out)
    # What a killed run left here is hidden from every command, and the next run clears it.
    scratch = out.resolve().with_name(f".{out.resolve().name}.partial")
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir(PRIVATE_FOLDER, parents=True)
    try:
        run = _Run(bag, changes, scratch)
        if alone:
            run.run_ahead()
        with BagWriter(scratch / "bag", bag.namespace) as writer:
            errors = run.into(writer, show_progress=alone)
        (scratch / "bag").replace(out)
    finally:
        shutil.rmtree(scratch)
    return errors


class _Run:
    """The stages as they were when the recording began, but for the changes."""

    def __init__(self, bag: Bag, changes: Changes, scratch: Path) -> None:
        self._bag, self._changes, self._scratch = bag, changes, scratch
        self._settings = {settings.stage: settings for settings in bag.messages(topics.SETTINGS)}
        self._has_later_calibration = False
        self._time = bag.start
        rig = changes.rig or bag.rig
        if not rig:
            raise NoDataError(f"the topics of {bag.path} do not tell its rig; give --rig")
        nodes = [n for n in find_rig(rig).nodes() if not stage_type(n.executable).is_source]
        changes.check_node_names(bag.namespace, [s.node for s in bag.messages(topics.SETTINGS)])
        built = {n.executable: self._build(n.executable, n.parameters()) for n in nodes}
        self._stages = _stages_to_run(built, set(bag.topics), changes.first_node)
        if not self._stages:
            raise NoDataError(f"{bag.path} holds nothing for the {rig} rig's nodes to start from")
        for name in {*changes.parameters, changes.first_node or ""} - {"", *self._stages}:
            raise InputError(
                f"{name} does not run on {bag.path}; only {', '.join(self._stages)} do"
            )
        for stage in self._stages.values():
            if isinstance(stage, CalibratedStage):
                self._calibrate(stage)
            elif stage.kept is topics.ALL_TARGETS:
                stage.restore(self._targets(keep_files=not stage.parameters.targets_file))

    def run_ahead(self) -> None:
        name, first = next(iter(self._stages.items()))
        pictures = [topic for topic in first.needs if topic.delivery is Delivery.IMAGES]
        if not first.kept and self._bag.count(*pictures) >= FRAMES_WORTH_A_PROCESS:
            self._stages[name] = RunAhead(first, self._bag)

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
        errors: dict[str, None] = {}
        # A validation is of the gaze as it was published then.
        is_changed = self._changes.parameters or self._changes.params_file
        outdated = results | {topics.VALIDATION} if is_changed else results
        kept = [topic for topic in self._bag.topics if topic not in outdated]
        records, total = self._bag.records(*kept), self._bag.count(*kept)
        hidden = None if show_progress else True
        with pipeline:
            for source, time, data in tqdm(records, None, total, unit_scale=True, disable=hidden):
                topic, self._time = source.topic, time
                if topic is not topics.SETTINGS or source.decode(data).stage not in self._stages:
                    writer.write_data(source.stored, data, self._time)
                if topic.name in inputs:
                    pipeline.send(topic, source.decode(data))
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

    def _build(self, name: str, defaults: Document) -> Stage[Any]:
        kind, changes, bag = stage_type(name), self._changes, self._bag
        with refusing_damage(f"the settings in {bag.path}"):
            recorded = json.loads(self._settings[name].parameters) if name in self._settings else {}
            known = {parameter.name for parameter in fields(kind.parameters_type)}
            values = {key: value for key, value in (defaults | recorded).items() if key in known}
        # Files may have changed or gone since. What they held is in the bag.
        calibration_file = kind.calibration_parameter()
        values |= dict.fromkeys(known & {calibration_file, "targets_file", "screen_file"}, "")
        if "screen_file" in known and (screens := list(bag.messages(topics.SCREEN))):
            values["screen_file"] = str(path := self._scratch / "recorded_screen.yaml")
            write_screen(path, ScreenGeometry.from_message(screens[0]))
        values |= changes.parameters_of(name, bag.namespace, known)
        if values.get(calibration_file):
            values[calibration_file] = str(changes.own_file(values[calibration_file], bag))
        with naming(name):
            return kind(stage_parameters(name, values))

    def _calibrate(self, stage: CalibratedStage[Any]) -> None:
        """Put a later calibration in force, or else queue the recorded ones."""
        if file := getattr(stage.parameters, stage.calibration_parameter(), ""):
            self._has_later_calibration = True
            document = read_yaml(Path(file))
            stage.adopt(document, file)
            # As the first session's own, so that the start of that session does not reset it.
            session = next((s.id for s in self._bag.messages(topics.SESSION) if s.id), "")
            stage.restore(Calibration(Header(), session, "load", dump_yaml(document)))
        elif not self._has_later_calibration:  # A warp corrects one mapping, and harms another.
            recorded = [(time, s.decode(data)) for s, time, data in self._bag.records(stage.kept)]
            if recorded and recorded[0][1].header.stamp < self._bag.start:
                stage.restore(recorded.pop(0)[1])
            queue = deque(
                (time, message)
                for time, message in recorded
                if stage.kept is not topics.WARP or message.reason not in _LEARNT_AGAIN
            )
            stage.inlets = [
                replace(inlet, handle=partial(self._restoring, stage, queue, inlet.handle))
                if inlet.topic == stage.needs[0]
                else inlet
                for inlet in stage.inlets
            ]

    def _restoring(
        self,
        stage: CalibratedStage[Any],
        queue: deque[tuple[int, Calibration]],
        handle: Callable[[Any], None],
        sample: Any,
    ) -> None:
        """Handle a sample under the calibration that held for it when it was recorded."""
        while (
            queue
            and queue[0][1].header.stamp < sample.header.stamp
            and queue[0][0] < self._time + _LONGEST_BACKLOG
        ):
            message = queue.popleft()[1]
            stage.restore(message)
            if message.reason != "freeze":  # which announces itself
                stage.announce(message.reason)
        handle(sample)

    def _targets(self, keep_files: bool) -> Targets:
        first = next(self._bag.messages(topics.ALL_TARGETS), Targets(Header()))
        if keep_files:
            first.targets = [replace(target, file="") for target in first.targets]
        return first


def _stages_to_run(
    built: dict[str, Stage[Any]], recorded: set[Topic[Any]], first: str | None
) -> dict[str, Stage[Any]]:
    """Return, in the order of the flow, the stages from `first` on whose inputs can be had.

    By default recorded crops are kept: the cropper steers the camera, so none can be better.
    """
    names = {stage: name for name, stage in built.items() if stage.is_reprocessed}
    flow = in_flow_order(names)
    if first and first not in names.values():
        raise InputError(f"{first} cannot run again; these can: {', '.join(names.values())}")
    crops = {t for s in flow for t in s.needs if t.delivery is Delivery.IMAGES} & recorded
    if first:
        earlier = flow[: flow.index(built[first])]
    else:
        croppers = [n for n, s in enumerate(flow) if crops & {o.topic for o in s.outlets}]
        earlier = flow[: max(croppers, default=-1) + 1]
    available, chosen = set(recorded), {}
    for stage in flow[len(earlier) :]:
        if available.issuperset(stage.needs):
            chosen[names[stage]] = stage
            available |= {outlet.topic for outlet in stage.outlets}
    return chosen
