"""The other programs of a lab that uses Lab Streaming Layer. It prints what they saw, as JSON.

liblsl searches the network, so this runs only in a namespace that has nothing but loopback.
"""

import json
import socket
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

RATE = 250
SCREEN = Path(__file__).parents[2] / "config" / "sim" / "infrared_screen.yaml"


def in_a_namespace(seconds):
    script = 'ip link set lo up && exec "$@"'
    command = ["unshare", "--net", "sh", "-c", script, "-", sys.executable, __file__, str(seconds)]
    return json.loads(subprocess.check_output(command).splitlines()[-1])


def track(pylsl, sent, stopping):
    """Another maker's tracker, in pixels, whose samples arrive 20 ms after their capture."""
    info = pylsl.StreamInfo("Other", "Gaze", 2, RATE, "float32", "other")
    channels = info.desc().append_child("channels")
    for axis in "XY":
        channel = channels.append_child("channel")
        for tag, value in {"eye": "both", "type": f"Screen{axis}", "unit": "pixels"}.items():
            channel.append_child_value(tag, value)
    outlet = pylsl.StreamOutlet(info)
    while not stopping.wait(1 / RATE):
        sent.append(pylsl.local_clock() - 0.02)
        outlet.push_sample([480, 600], sent[-1])


def main(seconds):
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        sys.exit("LSL searches the network: run this in a network namespace")
    import numpy as np
    import pylsl

    from gazegraph import Experiment
    from gazegraph.graph import topics
    from gazegraph.recordings.bag_reader import Bag

    def inlet(name):
        found = pylsl.resolve_byprop("name", f"gazegraph {name}", timeout=60)[0]
        opened = pylsl.StreamInlet(found, processing_flags=pylsl.proc_clocksync)
        opened.open_stream(60)
        return opened

    sent, stopping = [], threading.Event()
    threading.Thread(target=track, args=(pylsl, sent, stopping), daemon=True).start()
    stimuli = pylsl.StreamOutlet(pylsl.StreamInfo("Stimuli", "Markers", 1, 0, "string", "stimuli"))
    rig = {"source": "lsl:Other", "screen_file": SCREEN, "lsl": True, "network": "gaze"}
    with tempfile.TemporaryDirectory() as folder:
        with Experiment("screen", study=folder, monitor_port=0, **rig) as study:
            path, gaze, markers = study.start_session("P01"), inlet("Gaze"), inlet("Markers")
            assert stimuli.wait_for_consumers(60)
            pairs = [(time.time(), pylsl.local_clock(), time.time()) for _ in range(20)]
            before, lsl, after = min(pairs, key=lambda pair: pair[2] - pair[0])
            stimuli.push_sample(["trial_start 7"], marked := pylsl.local_clock() - 0.05)
            study.note("ours")
            time.sleep(seconds)
            rows, times = gaze.pull_chunk(timeout=1, max_samples=int(RATE * seconds))
            heard = [markers.pull_sample(30)[0], *markers.pull_chunk()[0]]
            types = gaze.info().get_channel_types()
        with Bag(path) as bag:
            stamps = [g.header.stamp / 1e9 for g in bag.messages(topics.GAZE)]
            recorded = {m.label: m for m in bag.messages(topics.MARKERS)}
    offset = (before + after) / 2 - lsl

    def worst_ms(found, true):
        return 1e3 * np.abs(np.subtract.outer(found, true)).min(axis=1).max()

    seen = {
        "in_ms": worst_ms(np.subtract(stamps, offset), sent),
        "through_ms": worst_ms(times, sent),
        "marker_ms": worst_ms([recorded["7"].header.stamp / 1e9 - offset], [marked]),
        "recorded": {label: marker.kind.name for label, marker in recorded.items()},
        "heard": heard,
        "sample": dict(zip(types, rows[-1], strict=True)),
    }
    print(json.dumps(seen))


if __name__ == "__main__":
    main(float(sys.argv[1]))
