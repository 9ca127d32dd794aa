"""A stage that depends on nothing but a bag, run ahead of the others on a core of its own."""

import multiprocessing
import signal
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

import cv2

from gazegraph.errors import InputError
from gazegraph.graph.pipeline import Pipeline
from gazegraph.graph.stage import Stage
from gazegraph.messages.base import Message
from gazegraph.recordings.bag_reader import Bag


class RunAhead(Stage[Any]):
    """Stands in for `stage`. Send it the bag's messages in order; it publishes their answers."""

    def __init__(self, stage: Stage[Any], bag: Bag) -> None:
        super().__init__(stage.parameters)
        for inlet in stage.inlets:
            self.subscribe(inlet.topic, self._publish_answers)
        for outlet in stage.outlets:
            self.advertise(outlet.topic)
        context = multiprocessing.get_context("spawn")
        self._answers, self._far_end = context.Pipe(duplex=False)
        arguments = type(stage), stage.parameters, bag.opener, self._far_end
        self._process = context.Process(target=_answer_all, args=arguments, daemon=True)

    def start(self) -> None:
        self._process.start()
        self._far_end.close()

    def stop(self) -> None:
        self._answers.close()
        self._process.join()

    def _publish_answers(self, _: Message) -> None:
        try:
            answers, problems = self._answers.recv()
        except EOFError:
            raise ChildProcessError("the tracker's process ended before the bag did") from None
        self.health.problems = {text: (level, text) for level, text in problems}
        for outlet, messages in zip(self.outlets, answers, strict=True):
            for message in messages:
                outlet.publish(message)


def _answer_all(
    kind: type[Stage[Any]], parameters: Any, open_bag: Callable[[], Bag], answers: Connection
) -> None:
    """The other process reads the same bag, so it meets and reports any damage itself."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    cv2.setNumThreads(1)
    stage = kind(parameters)
    pipeline = Pipeline([stage])
    published = [pipeline.collect(outlet.topic) for outlet in stage.outlets]
    with suppress(InputError, BrokenPipeError), open_bag() as bag, pipeline:
        for source, _, data in bag.records(*(inlet.topic for inlet in stage.inlets)):
            pipeline.send(source.topic, source.decode(data))
            answers.send((published, list(stage.health.problems.values())))
            for messages in published:
                messages.clear()
