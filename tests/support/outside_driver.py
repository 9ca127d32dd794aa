"""Stands where a RealSense's and a Spinnaker's drivers would: whole rgb8 frames at 30 Hz.

It repeats one rendered moment, since rendering whole frames would take the graph's cores.
"""

import itertools
import os
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from dataclasses import replace

from gazegraph.devices.camera_driver import CameraParameters
from gazegraph.graph import topics
from gazegraph.messages.base import SECOND, Header, Status
from gazegraph.messages.camera import RegionOfInterest
from gazegraph.messages.codec import serialize
from gazegraph.messages.images import from_array
from gazegraph.rig.rig_file import load_rig
from gazegraph.sim.cameras import SimulatedNarrow, SimulatedWide

RATE = 30
LAUNCH_ARGUMENTS = {
    "wide_driver": "false",
    "narrow_driver": "false",
    "wide_topics": "/camera/camera/color",
    "depth_topics": "/camera/camera/aligned_depth_to_color",
    "narrow_topics": "/flir_camera",
    "lens_port": "",
}


@contextmanager
def outside_driver(domain):
    environment = os.environ | {"ROS_DOMAIN_ID": str(domain)}
    with subprocess.Popen([sys.executable, __file__], env=environment) as process:
        try:
            yield
        finally:
            process.terminate()


def rendered_messages():
    rig, stopping = load_rig(), threading.Event()
    given, camera = CameraParameters(source="sim"), rig.camera("narrow")
    close_up = SimulatedNarrow(rig, camera, given, stopping)
    close_up.window = RegionOfInterest(0, 0, camera.height, camera.width)
    captures = (close_up.read(second * SECOND) for second in itertools.count(1))
    narrow = next(capture for capture in captures if capture.truth.status == Status.VALID)
    wide = SimulatedWide(rig, given, stopping).read(narrow.stamp)
    for prefix, pixels, info in (
        ("wide_topics", wide.pixels[..., ::-1], wide.info),
        ("depth_topics", wide.depth, wide.info),
        ("narrow_topics", narrow.pixels[..., ::-1], replace(narrow.info, roi=RegionOfInterest())),
    ):
        image = from_array(info.header, pixels)
        image.encoding = image.encoding.replace("bgr", "rgb")
        yield replace(topics.NARROW_INFO, name=f"{LAUNCH_ARGUMENTS[prefix]}/camera_info"), info
        yield replace(topics.NARROW_IMAGE, name=f"{LAUNCH_ARGUMENTS[prefix]}/image_raw"), image
    yield topics.TRUTH, narrow.truth


def main():
    from rclpy.node import Node

    from gazegraph.nodes.context import ros_context
    from gazegraph.nodes.main import tune_process
    from gazegraph.nodes.wire import create_publisher

    tune_process()
    with ros_context(["narrow_camera"]) as context:
        node = Node("outside_driver", context=context)
        sent = [(create_publisher(node, topic), message) for topic, message in rendered_messages()]
        while True:
            time.sleep(-time.time() % (1 / RATE))
            stamp = time.time_ns()
            for publisher, message in sent:
                message.header = Header(stamp, message.header.frame_id)
                publisher.publish(serialize(message))


if __name__ == "__main__":
    main()
