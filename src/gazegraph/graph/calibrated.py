"""Stages that hold one person's calibration: kept, recorded, saved and reset in one way."""

from abc import ABC, abstractmethod
from dataclasses import replace
from pathlib import Path
from typing import Any

from gazegraph.errors import InputError
from gazegraph.files.storage import Document, dump_yaml, parse_yaml, read_yaml, write_yaml
from gazegraph.graph.stage import P, Stage
from gazegraph.graph.topics import SESSION, Topic
from gazegraph.messages import services
from gazegraph.messages.base import Header
from gazegraph.messages.services import Empty, FileRequest, Outcome
from gazegraph.messages.study import Calibration, Session

OWNER_KEY = "participant"
"""Of a saved file: whose session it was saved in."""


class CalibratedStage(Stage[P], ABC):
    """Offers ``reset``, ``save`` and ``load``, and forgets the person when a session starts.

    A subclass sets `last_stamp` for each sample, and calls `announce` after each change.
    """

    kept: Topic[Calibration]

    def __init__(self, parameters: P) -> None:
        super().__init__(parameters)
        self.last_stamp = 0
        self.announced = Calibration(Header(), "", "", "")
        self._participant = ""
        self._calibration = self.advertise(self.kept)
        self.on_new_session(self._on_new_session)
        self.subscribe(SESSION, self._note_participant)
        self.serve("reset", services.TRIGGER, self._reset)
        self.serve("save", services.FILE, self._save)
        self.serve("load", services.FILE, self._load)

    @abstractmethod
    def calibration(self) -> Document | None:
        """Return the calibration in force as its file holds it, or None if there is none."""

    @abstractmethod
    def adopt(self, document: Document | None, source: object) -> None:
        """Put a calibration in force; None forgets all about the person.

        A damaged document raises `InputError` naming `source`, and changes nothing.
        """

    def forget_person(self) -> None:
        """Called when a session starts. Extend it to drop more than the calibration."""
        self.adopt(None, "session")

    def room(self) -> str:
        """Return YAML of what it knows of the room, which outlasts the person."""
        return ""

    def published_text(self) -> str:
        """Return what the topic, and so the bag, holds of the calibration: by default all."""
        document = self.calibration()
        return dump_yaml(document) if document else ""

    def last_old_stamp(self, reason: str) -> int:
        """Return the stamp of the last sample that a change made now does not reach."""
        return self.last_stamp

    def announce(self, reason: str) -> None:
        """Publish the calibration that holds for samples later than `last_old_stamp`."""
        if self.published_text() != self.announced.document:
            self.note_origin()
        header = Header(self.last_old_stamp(reason))
        self.announced = replace(
            self.announced, header=header, session=self.session_id, reason=reason, room=self.room()
        )
        self._calibration.publish(self.announced)

    def note_origin(self, **origin: Any) -> None:
        """Say how the calibration in force came about, in fields of `Calibration`."""
        self.announced = Calibration(Header(), "", "", self.published_text(), **origin)

    def start(self) -> None:
        self.announce("start")

    def restore(self, message: Calibration) -> None:
        source = self.kept.name
        self.adopt(parse_yaml(message.document, source) if message.document else None, source)
        self.note_origin(error=message.error, points=message.points, file=message.file)
        self.session_id, self.last_stamp = message.session, message.header.stamp

    def _note_participant(self, session: Session) -> None:
        self._participant = session.participant

    def _on_new_session(self) -> None:
        self.forget_person()
        self.announce("session")

    def _reset(self, _: Empty) -> Outcome:
        """Forget the calibration."""
        self.adopt(None, "reset")
        self.announce("reset")
        return Outcome(message="reset")

    def _save(self, request: FileRequest) -> Outcome:
        """Write the calibration to a file."""
        document, path = self.calibration(), Path(request.path).expanduser()
        if document is None:
            raise InputError("there is no calibration to save; calibrate first")
        write_calibration(path, document, self._participant)
        return Outcome(message=f"saved {path.resolve()}")

    def _load(self, request: FileRequest) -> Outcome:
        """Put a file's calibration in force."""
        path = Path(request.path).expanduser()
        document = read_yaml(path)
        owner = document.pop(OWNER_KEY, "")
        self.adopt(document, path)
        self.note_origin(file=str(path))
        self.announce("load")
        whose = f", which was saved for {owner}" if owner and owner != self._participant else ""
        return Outcome(message=f"loaded {path}{whose}")


def write_calibration(path: Path, document: Document, participant: str) -> None:
    """Write a calibration with its owner's name, if `check_replaceable` allows."""
    check_replaceable(path, document["format"], participant)
    write_yaml(path, document | {OWNER_KEY: participant} if participant else document)


def check_replaceable(path: Path, kind: str, participant: str) -> None:
    """Refuse a file that exists, unless it is the same participant's, of the same format."""
    if not path.exists():
        return
    held = read_yaml(path)
    if held.get("format") != kind:
        raise InputError(f"{path} exists and holds something else; choose another path")
    if (owner := str(held.get(OWNER_KEY) or "")) != participant:
        whose = owner or "an unnamed person"
        raise InputError(f"{path} holds the calibration of {whose}; choose another path")
