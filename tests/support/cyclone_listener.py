"""A reader on Cyclone DDS with its default settings, which prints a line for each gaze."""

import socket
import sys
from dataclasses import dataclass


def main():
    if "cable" not in {name for _, name in socket.if_nameindex()}:
        sys.exit("default discovery searches the network: run this in a test's network namespace")
    from cyclonedds.domain import DomainParticipant
    from cyclonedds.idl import IdlStruct, types
    from cyclonedds.qos import Policy, Qos
    from cyclonedds.sub import DataReader
    from cyclonedds.topic import Topic

    @dataclass
    class Gaze(IdlStruct, typename="gazegraph_ros::msg::dds_::Gaze_"):
        """The message's first fields, under the names that ROS gives to DDS."""

        sec: types.int32
        nanosec: types.uint32
        frame_id: str
        status: types.uint8

    participant = DomainParticipant()
    reliable = Qos(Policy.Reliability.Reliable(0), Policy.History.KeepLast(10))
    reader = DataReader(participant, Topic(participant, "rt/gaze", Gaze), reliable)
    print("listening", flush=True)
    for gaze in reader.take_iter():
        if isinstance(gaze, Gaze) and gaze.status == 0:
            print("gaze", flush=True)


if __name__ == "__main__":
    main()
