"""The ``recorder`` node: sessions, consent, and the bag of each recording."""

import shutil
import time
import uuid
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from gazegraph.errors import GazegraphError, InputError
from gazegraph.graph import topics
from gazegraph.graph.health import Level
from gazegraph.graph.parameters import Parameters, parameter
from gazegraph.graph.stage import Inlet, Stage
from gazegraph.graph.topics import Delivery, Topic
from gazegraph.messages import services
from gazegraph.messages.attention import Targets
from gazegraph.messages.base import SECOND, Header, Message
from gazegraph.messages.codec import serialize
from gazegraph.messages.recalibration import Recalibration
from gazegraph.messages.services import Empty, FileRequest, Outcome, SessionRequest, Switch
from gazegraph.messages.study import Calibration, Session, Settings, Terms
from gazegraph.recordings.bag_folders import new_bag_folder
from gazegraph.recordings.bag_writer import BagWriter
from gazegraph.recordings.recorded_topics import ROOM_VIDEO, as_room_video, recorded_topics
from gazegraph.recordings.session_gate import SessionGate

DEFAULT_DIRECTORY = "~/gazegraph-recordings"
MAX_PARTICIPANT_CHARACTERS = 64
_LOW_BYTES = 2 * 10**9
_CHECK_SECONDS = 2.0
_DOUBLE_CLICK = SECOND
_RESET_PATIENCE = 2 * SECOND
_ALWAYS_HEARD = topics.MARKERS, topics.TARGETS
"""Subscribing takes a moment, and an experiment sends these as soon as recording has begun."""


@dataclass(frozen=True)
class RecorderParameters(Parameters):
    directory: str = parameter(
        "",
        "Folder to record into from the start. If empty, recording waits to be asked for",
    )
    study: str = parameter(
        "", f"Folder for the bags that are asked for later; empty is {DEFAULT_DIRECTORY}"
    )
    consent: bool = parameter(
        False, "Whoever is tracked before the first session starts has agreed to be recorded"
    )
    room_video: bool = parameter(False, "Also record the wide camera's colour images, as JPEG")
    rig_file: str = parameter("", "A rig whose further cameras' windows and lenses are recorded")


class Recorder(Stage[RecorderParameters]):
    """Starts sessions, and writes what is needed to compute the results again into bags.

    The first bag takes the directory itself if that is new or empty. Every later one is a folder
    in it, named after participant and time.
    """

    parameters_type = RecorderParameters
    shares_results = True
    kept = topics.SESSION

    def __init__(self, parameters: RecorderParameters) -> None:
        super().__init__(parameters)
        self.session = Session(Header(), directory=parameters.directory, consent=parameters.consent)
        self._announced: Session | None = None
        self._may_take_directory = bool(parameters.directory)
        self._writer: BagWriter | None = None
        self._needs_consent = False
        self._latched: dict[tuple[str, str], tuple[Topic[Any], Message]] = {}
        self._next_check = 0.0
        self._gate, self._began = SessionGate(), 0
        self.catch_up: Callable[[], None] = lambda: None
        """Hands over the messages that a runner holds back, which precede whatever comes now."""
        self._session = self.advertise(topics.SESSION)
        self.streams: list[Inlet[Any]] = []
        """The inlets that matter only while a bag is open, and need not be decoded."""
        for topic in recorded_topics(parameters.rig_file, room_video=parameters.room_video):
            if topic is topics.SESSION:  # its own, which `_announce` writes
                continue
            if topic.delivery is Delivery.LATCHED:
                self.subscribe(topic, partial(self._on_latched, topic))
            else:
                wanted = partial(self._is_wanted, topic)
                self.subscribe(topic, partial(self._write_sample, topic), when=wanted)
                self.streams.append(self.inlets[-1])
        self.serve("start_session", services.START_SESSION, self._start_session)
        self.serve("start", services.TRIGGER, self._start)
        self.serve("record", services.FILE, self._record)
        self.serve("stop", services.TRIGGER, self._stop)
        self.serve("consent", services.SET_BOOL, self._consent)

    def restore(self, message: Session) -> None:
        self.session = replace(message, recording=False, bag="")
        self._gate.begin(message.id, message.header.stamp)

    def start(self) -> None:
        self._update()

    def stop(self) -> None:
        self._close()
        self._announce()

    def write_data(self, topic: Topic[Any], data: bytes, log_time: int) -> None:
        """Record the CDR bytes of a stream's message, if a bag is open and they belong in it."""
        if self._writer is None or not self._gate.admits(topic, data):
            return
        if topic is topics.WIDE_COLOR:
            try:
                topic, data = ROOM_VIDEO, as_room_video(data)
            except InputError as error:
                self.health.report("room video", f"room video: {error}")
                return
        self._store(topic, data, log_time)

    def maintain(self) -> None:
        """Commit, watch the disk, and resume after a fault. Call it several times a second."""
        try:
            if self._writer:
                self._writer.locate()
                self._writer.commit_if_due()
                self._watch(self._writer.path)
        except OSError as error:
            self._fail(error)
        if self._can_open() and ("recording" not in self.health.problems or self._is_check_due()):
            self._update()

    def _start_session(self, request: SessionRequest) -> Outcome:
        """Reset every calibration and record the next participant into a new bag."""
        name = request.participant.strip()
        if not 0 < len(name) <= MAX_PARTICIPANT_CHARACTERS or not name.isprintable():
            raise InputError(
                f"a participant's identifier needs 1 to {MAX_PARTICIPANT_CHARACTERS} printable "
                "characters"
            )
        last, same = self.session, name == self.session.participant
        if same and last.directory and 0 <= self.now() - self._began < _DOUBLE_CLICK:
            return self._consent(Switch(True)) if request.consent else self._update()
        self.catch_up()
        self._close()
        self.health.clear("deleted")
        self._may_take_directory, self._began = False, self.now()
        self._forget_participant()
        self.session = Session(
            Header(),
            uuid.uuid4().hex,
            name,
            directory=self._directory(),
            consent=request.consent,
            withdrawn=same and last.withdrawn and not request.consent,
        )
        self._gate.begin(self.session.id, self._began)
        return self._update()

    def _forget_participant(self) -> None:
        """The nodes send all these again, but only after the new bag has begun."""
        for key, (topic, message) in list(self._latched.items()):
            if hasattr(message, "session") or isinstance(message, Recalibration):
                del self._latched[key]
            elif isinstance(message, Targets):
                lasting = [target for target in message.targets if not target.for_session]
                self._latched[key] = topic, replace(message, targets=lasting)

    def _start(self, _: Empty) -> Outcome:
        """Record into a new bag, keeping participant and calibration."""
        return self._record(FileRequest(""))

    def _record(self, request: FileRequest) -> Outcome:
        """Like ``start``, into another folder."""
        if self._writer and request.path:
            raise InputError(f"already recording into {self.session.bag}; stop that first")
        self.catch_up()
        self.session = replace(self.session, directory=request.path or self._directory())
        self._may_take_directory = bool(request.path)
        outcome = self._update()
        if not outcome.success and (request.path or self.session.withdrawn):
            self._stop(Empty())
        return outcome

    def _stop(self, _: Empty) -> Outcome:
        """Close the bag, keeping participant and calibration."""
        self.catch_up()
        bag = self.session.bag
        self.health.clear("recording")
        self.health.clear("deleted")
        self.session = replace(self.session, directory="")
        self._close()
        self._announce()
        return self._outcome(bag or "nothing was being recorded")

    def _consent(self, request: Switch) -> Outcome:
        """Confirm the current participant's consent, or withdraw it, which stops recording."""
        self.session = replace(self.session, consent=request.data, withdrawn=not request.data)
        return self._update() if request.data else self._stop(Empty())

    def _on_latched(self, topic: Topic[Any], message: Message) -> None:
        if isinstance(message, Calibration):
            self._gate.note(topic, message)
        if self._gate.is_foreign(getattr(message, "session", self.session.id)):
            return
        sender = message.node if isinstance(message, Settings) else ""
        self._latched[topic.name, sender] = topic, message
        if isinstance(message, Terms):
            self._needs_consent = message.needs_consent
            self.health.values["attribution"] = message.attribution
            if self._writer and self._lacks_consent():
                self._close(discard=True)
                self._update()
        self.catch_up()
        self._write(topic, message)

    def _write(self, topic: Topic[Any], message: Message) -> None:
        if self._writer:
            self._store(topic, serialize(message), self.now())

    def _write_sample(self, topic: Topic[Any], message: Message) -> None:
        if self._writer:
            self.write_data(topic, serialize(message), self.now())

    def _store(self, topic: Topic[Any], data: bytes, log_time: int) -> None:
        assert self._writer is not None
        try:
            self._writer.write_data(topic, data, log_time)
        except OSError as error:
            self._fail(error)

    def _is_wanted(self, topic: Topic[Any]) -> bool:
        """While nothing is to be recorded, nodes that work only for a listener may rest."""
        return bool(self.session.directory) or topic in _ALWAYS_HEARD

    def _directory(self) -> str:
        given = self.parameters
        return self.session.directory or given.directory or given.study or DEFAULT_DIRECTORY

    def _lacks_consent(self) -> bool:
        return self._needs_consent and not self.session.consent

    def _can_open(self) -> bool:
        """Simulated time is zero until the first ``/clock``, and a bag must not start there."""
        return bool(self.session.directory and not self._writer and self.now())

    def _update(self) -> Outcome:
        """Open a bag if one is wanted and allowed, and say how things stand."""
        if self._can_open():
            try:
                self._open()
            except (GazegraphError, OSError) as error:
                self.health.report("recording", f"not recording: {error}")
        self._announce()
        return self._outcome(self.session.bag)

    def _open(self) -> None:
        if self.session.withdrawn:
            raise InputError("consent was withdrawn; if it has been given again, confirm it first")
        if self._lacks_consent():
            raise InputError(
                "the tracker's licence demands consent; confirm it with consent:=true, "
                "'gazegraph session start ID --consent' or 'gazegraph record --consent'"
            )
        study, participant = self.session.directory, self.session.participant
        folder = new_bag_folder(study, participant, may_be_study=self._may_take_directory)
        self._writer = BagWriter(folder, self.namespace)
        self.session = replace(self.session, recording=True, bag=str(self._writer.path))
        self.health.clear("recording")
        for topic, message in self._latched.values():
            self._write(topic, message)

    def _close(self, *, discard: bool = False) -> None:
        writer, self._writer = self._writer, None
        self.session = replace(self.session, recording=False, bag="")
        self.health.clear("disk")
        self.health.clear("reset")
        if writer:
            try:
                writer.close(discard=discard)
            except OSError as error:
                self._report_failure(writer, error)

    def _fail(self, error: OSError) -> None:
        if writer := self._writer:
            self._close()
            self._report_failure(writer, error)
        self._next_check = time.monotonic() + _CHECK_SECONDS
        self._announce()

    def _report_failure(self, writer: BagWriter, error: OSError) -> None:
        if isinstance(error, FileNotFoundError):
            loss = f"{writer.path} was removed while recording; what follows is in a new bag"
            self.health.report("deleted", loss, Level.WARN)
            return
        self.health.report(
            "recording",
            f"not recording: cannot write {writer.path}: {error.strerror}. The bag is whole up "
            "to then, and a new one starts once the disk has room",
        )

    def _is_check_due(self) -> bool:
        due = time.monotonic() >= self._next_check
        if due:
            self._next_check = time.monotonic() + _CHECK_SECONDS
        return due

    def _watch(self, path: Path) -> None:
        if str(path) != self.session.bag:
            self.session = replace(self.session, bag=str(path))
            self._announce()
        awaited = ", ".join(self._gate.awaited)
        stuck = f"no samples are recorded: {awaited} is still the last participant's; see its node"
        is_late = awaited and self.now() - self._began > _RESET_PATIENCE
        self.health.update("reset", stuck if is_late else "", Level.ERROR)
        if self._is_check_due():
            free = shutil.disk_usage(path).free
            self.health.values["disk free GB"] = round(free / 1e9, 1)
            warning = f"under 2 GB is left for {path}; free some space"
            self.health.update("disk", warning if free < _LOW_BYTES else "")

    def _announce(self) -> None:
        if self.session == self._announced:
            return
        self.session = self._announced = replace(self.session, header=Header(self.now()))
        self.health.values["recording"] = self.session.bag or "off"
        self._session.publish(self.session)
        self._write(topics.SESSION, self.session)

    def _outcome(self, message: str) -> Outcome:
        problem = self.health.problems.get("recording")
        return Outcome(False, problem[1]) if problem else Outcome(message=message)
