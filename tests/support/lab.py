"""A recorder, a calibrated tracker and a monitor, whose messages the test delays and reorders."""

import threading
from collections import defaultdict, deque
from functools import partial

from support.bags import SCREEN, START, gaze_at
from support.offset_tracker import OffsetTracker

from gazegraph.graph import topics
from gazegraph.graph.pipeline import deliver
from gazegraph.graph.runner import settings
from gazegraph.graph.topics import Delivery
from gazegraph.messages.base import SECOND, Header
from gazegraph.messages.diagnostics import DiagnosticArray, DiagnosticStatus
from gazegraph.stages.monitor import Monitor, MonitorParameters
from gazegraph.stages.recorder import Recorder, RecorderParameters
from gazegraph.views.monitor.requests import Request


class Lab:
    """Each inlet has its own queue, so only one topic's messages keep their order."""

    def __init__(self, directory, port=0):
        self.seconds, self.lock = 0.0, threading.RLock()
        self.stages, self.queues, self.latched, self.kept = {}, {}, {}, {}
        self.sent = defaultdict(list)
        self._makers = {
            "recorder": lambda: Recorder(RecorderParameters(str(directory))),
            "tracker": OffsetTracker,
            "monitor": lambda: Monitor(MonitorParameters(port)),
        }
        self.send(topics.SCREEN, SCREEN.to_message(0))
        for node in self._makers:
            self.start(node)
        self.settle()

    def now(self):
        return START + round(self.seconds * SECOND)

    def start(self, node):
        self.stages[node] = stage = self._makers[node]()
        stage.now, stage.call = self.now, self.call
        for outlet in stage.outlets:
            outlet.publish = partial(self.send, outlet.topic, node=node)
        for index, inlet in enumerate(stage.inlets):
            held = (message for (topic, _), message in self.latched.items() if topic == inlet.topic)
            self.queues[node, index] = deque(held)
        if node in self.kept:
            stage.restore(self.kept[node])
        stage.start()
        self.send(topics.SETTINGS, settings(stage, node, node, self.now()), node)

    def kill(self, node):
        """What it had latched goes with it, and it says no last word."""
        with self.lock:
            stage = self.stages.pop(node)
            self.queues = {key: queue for key, queue in self.queues.items() if key[0] != node}
            self.latched = {key: held for key, held in self.latched.items() if key[1] != node}
        for outlet in stage.outlets:
            outlet.publish = lambda _: None
        stage.stop()

    def close(self):
        self.settle()
        for node in list(self.stages):
            self.kill(node)

    def send(self, topic, message, node=None):
        with self.lock:
            self.sent[topic].append(message)
            if topic.delivery is Delivery.LATCHED:
                self.latched[topic, node] = message
            if node and topic == self.stages[node].kept:
                self.kept[node] = message
            for (reader, index), queue in self.queues.items():
                if self.stages[reader].inlets[index].topic == topic:
                    queue.append(message)

    def call(self, name, service, request):
        node, endpoint = name.split("/")
        with self.lock:
            return self.stages[node].endpoints[endpoint].call(request)

    def waiting(self):
        return [key for key, queue in self.queues.items() if queue]

    def deliver(self, key):
        stage = self.stages[key[0]]
        deliver(stage, stage.inlets[key[1]], self.queues[key].popleft())

    def settle(self):
        with self.lock:
            while keys := self.waiting():
                for key in keys:
                    self.deliver(key)

    def look(self, x, y=0.5, seconds=0.2, late=0.0):
        """Let time pass while the person looks at a point, at 20 samples a second."""
        for _ in range(round(20 * seconds)):
            self.seconds += 0.05
            self.send(topics.GAZE_RAW, gaze_at(self.seconds - late, x, y))

    def report_health(self):
        with self.lock:
            for node, stage in self.stages.items():
                stage.maintain()
                level, message = stage.health.summary()
                status = DiagnosticStatus(level, f"/{node}", message)
                self.send(topics.DIAGNOSTICS, DiagnosticArray(Header(self.now()), [status]))

    def act(self, action, **fields):
        """Do what a page does."""
        return self.stages["monitor"].page.actions[action](Request(fields))

    def page(self):
        """Return what a page that is opened now shows."""
        self.act("overview")
        self.report_health()
        self.settle()
        return self.act("overview")
