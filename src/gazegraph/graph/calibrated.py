"""Stages that hold one person's calibration: kept, recorded, saved and reset in one way."""

from abc import ABC, abstractmethod
from pathlib import Path

from gazegraph.errors import InputError
from gazegraph.files.storage import Document, dump_yaml, parse_yaml, read_yaml, write_yaml
from gazegraph.graph.stage import P, Stage
from gazegraph.graph.topics import Topic
from gazegraph.messages import services
from gazegraph.messages.base import Header
from gazegraph.messages.services import Empty, FileRequest, Outcome
from gazegraph.messages.study import Calibration


class CalibratedStage(Stage[P], ABC):
    """Offers ``reset``, ``save`` and ``load``, and forgets the person when a session starts.

    A subclass sets `last_stamp` for each sample, and calls `announce` after each change.
    """

    kept: Topic[Calibration]

    def __init__(self, parameters: P) -> None:
        super().__init__(parameters)
        self.last_stamp = 0
        self._calibration = self.advertise(self.kept)
        self.on_new_session(self._forget_person)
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

    def announce(self, reason: str) -> None:
        """Publish the calibration that holds for samples later than `last_stamp`."""
        document = self.calibration()
        text = dump_yaml(document) if document else ""
        header = Header(self.last_stamp)
        self._calibration.publish(Calibration(header, self.session_id, reason, text))

    def start(self) -> None:
        self.announce("start")

    def restore(self, message: Calibration) -> None:
        source = self.kept.name
        self.adopt(parse_yaml(message.document, source) if message.document else None, source)
        self.session_id, self.last_stamp = message.session, message.header.stamp

    def _forget_person(self) -> None:
        self.adopt(None, "session")
        self.announce("session")

    def _reset(self, _: Empty) -> Outcome:
        self.adopt(None, "reset")
        self.announce("reset")
        return Outcome(message="reset")

    def _save(self, request: FileRequest) -> Outcome:
        document, path = self.calibration(), Path(request.path).expanduser()
        if document is None:
            raise InputError("there is no calibration to save; calibrate first")
        # Any node may call this, so it must not be a way to replace unrelated files.
        if path.exists() and read_yaml(path).get("format") != document["format"]:
            raise InputError(f"{path} exists and holds something else; choose another path")
        write_yaml(path, document)
        return Outcome(message=f"saved {path.resolve()}")

    def _load(self, request: FileRequest) -> Outcome:
        path = Path(request.path).expanduser()
        self.adopt(read_yaml(path), path)
        self.announce("load")
        return Outcome(message=f"loaded {path}")
