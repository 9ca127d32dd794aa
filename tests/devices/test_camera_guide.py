"""The guide's commands, with a video of simulated people in the webcam's place."""

import threading

from support.guides import commands_of

from gazegraph.files.video import write_video
from gazegraph.graph import topics
from gazegraph.graph.launch_file import find_launch_file, read_launch_file
from gazegraph.recordings.bag_reader import Bag
from gazegraph.sim.stills import people_still


def test_the_guide(gazegraph, tmp_path, monkeypatch):
    monkeypatch.setattr("gazegraph.live.graph.ros_is_installed", lambda: False)
    monkeypatch.setattr("gazegraph.cli.demo.interruption", threading.Event)
    with write_video(clip := tmp_path / "clip.mp4") as add:
        for frame in range(5):
            add(people_still(2 + frame / 10, people=2).pixels, frame / 10)
    for number, words in enumerate(commands_of("docs/guides/camera.md")):
        if words[0] == "launch":
            arguments = dict(word.split(":=") for word in words[2:])
            nodes = read_launch_file(find_launch_file(words[1]), arguments).nodes
            assert all(node.stage_parameters() for node in nodes)
        elif words[0] == "demo":
            out, words = tmp_path / str(number), [clip if word == "0" else word for word in words]
            gazegraph(*words, "--rate", 10, "--seconds", 2, "--out", out, "monitor_port:=0")
            with Bag(out / "bag") as bag:
                assert len({state.person for state in bag.messages(topics.PEOPLE_ATTENTION)}) == 2
                assert "camera" in [t.name for t in next(bag.messages(topics.ALL_TARGETS)).targets]
            assert (out / "report.html").exists()
        else:
            rows = gazegraph(*words).splitlines()
            assert float(rows[2].split()[-2]) < float(rows[-1].split()[-2])
