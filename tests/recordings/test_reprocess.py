"""Reprocessing gives the recorded result again, or the one that was asked for."""

import json

import numpy as np
import pytest
from support.bags import write_bag
from support.simulated_bags import simulation

from gazegraph.corneal.anatomy import MEAN, SPREAD, Belief
from gazegraph.corneal.profile import Profile
from gazegraph.files.storage import write_yaml
from gazegraph.graph import topics
from gazegraph.graph.plugins import all_topics
from gazegraph.messages.base import Side
from gazegraph.messages.codec import serialize
from gazegraph.messages.services import Empty, FileRequest, SessionRequest, Switch
from gazegraph.recordings.bag_files import find_bags
from gazegraph.recordings.bag_reader import Bag
from gazegraph.saccades.warps import CubicWarp

RESULTS = topics.EYE_LIMBUS, topics.GAZE_RAW, topics.GAZE, topics.ATTENTION, topics.LOOKS


def messages(path, topic):
    with Bag(path) as bag:
        return list(bag.messages(topic))


def contents(path, *wanted):
    return [[serialize(message) for message in messages(path, topic)] for topic in wanted]


def write_profile(path, spreads_off):
    belief = Belief(MEAN + spreads_off * SPREAD, np.diag((SPREAD / 100) ** 2))
    write_yaml(path, Profile(dict.fromkeys(Side, belief), 1.0).to_document())
    return path


@pytest.fixture(scope="module")
def corneal(tmp_path_factory):
    """A session in which a profile is loaded after 9 of 18 frames, and its file then lost."""
    folder = tmp_path_factory.mktemp("corneal")
    with simulation("corneal", folder / "study") as rig:
        rig.call("recorder/start_session", SessionRequest("P01"))
        rig.run(0.3)
        rig.call("gaze_estimator/load", FileRequest(str(write_profile(folder / "p.yaml", 0.5))))
        rig.run(0.3)
    (folder / "p.yaml").unlink()
    return find_bags([folder])[-1]


@pytest.fixture(scope="module")
def screen(tmp_path_factory):
    bag = tmp_path_factory.mktemp("screen") / "bag"
    with simulation("screen", bag, 120, {"attention": {"settle": 0.2}}) as rig:
        rig.run(6)
        rig.call("recalibrator/freeze", Switch(True))
        rig.run(2)
        rig.call("recalibrator/freeze", Switch(False))
        rig.run(1)
        rig.call("recalibrator/reset", Empty())
        rig.run(1)
    return bag


@pytest.mark.parametrize("frames", [1, 1000], ids=["two processes", "one"])
def test_corneal_with_its_profile_from_the_same_frame_on(
    corneal, tmp_path, gazegraph, monkeypatch, frames
):
    monkeypatch.setattr("gazegraph.launching.reprocess.FRAMES_WORTH_A_PROCESS", frames)
    gazegraph("reprocess", corneal, "--out", tmp_path)
    assert sum(not gaze.status for gaze in messages(corneal, topics.GAZE)) > 9
    wanted = *RESULTS, topics.EYE_IMAGE, topics.TRUTH, topics.SESSION
    assert contents(tmp_path, *wanted) == contents(corneal, *wanted)
    assert contents(tmp_path, topics.PROFILE)[0][-1] == contents(corneal, topics.PROFILE)[0][-1]


def test_a_later_profile_holds_for_the_whole_session(corneal, tmp_path, gazegraph):
    profile, out = write_profile(tmp_path / "later.yaml", -0.5), tmp_path / "out"
    gazegraph("reprocess", corneal, "--profile", profile, "--from", "gaze_estimator", "--out", out)
    assert [m.document for m in messages(out, topics.PROFILE)] == [profile.read_text()]
    pairs = zip(messages(out, topics.GAZE), messages(corneal, topics.GAZE), strict=True)
    changed = [new.direction != old.direction for new, old in pairs if not old.status]
    assert sum(changed) > 0.8 * len(changed)  # the first frame's gaze is from appearance alone


def test_screen_with_its_parameters_freezes_and_resets(screen, tmp_path, gazegraph):
    gazegraph("reprocess", screen, "--out", tmp_path)
    assert "fit" in {warp.reason for warp in messages(screen, topics.WARP)}
    wanted = *RESULTS, topics.WARP, topics.ANCHORS, topics.SACCADES
    assert contents(tmp_path, *wanted) == contents(screen, *wanted)


def test_infrared_without_its_mapping_file_and_twice_over(tmp_path, gazegraph):
    with simulation("infrared", tmp_path / "0") as rig:
        rig.run(0.3)
    (tmp_path / "mapping.yaml").unlink()
    for number in (0, 1):
        gazegraph("reprocess", tmp_path / f"{number}", "--out", tmp_path / f"{number + 1}")
    assert not messages(tmp_path / "2", topics.GAZE)[-1].status
    assert contents(tmp_path / "2", *RESULTS) == contents(tmp_path / "0", *RESULTS)


def test_a_bag_of_nothing_but_camera_images(tmp_path, gazegraph):
    with simulation("corneal", tmp_path / "live") as rig:
        images = []
        for topic in all_topics().values():
            if topic.name.startswith(("wide/", "narrow/i", "narrow/c")):
                rig.pipeline.listen(topic, lambda m, topic=topic: images.append((topic, m)))
        rig.run(0.2)
    bag, out = write_bag(tmp_path / "cameras", images), tmp_path / "out"
    assert "give --rig" in gazegraph("reprocess", bag, "--out", out, fails=True)
    gazegraph("reprocess", bag, "--rig", "corneal", "--out", out)
    assert contents(out, topics.EYE_LIMBUS) == contents(tmp_path / "live", topics.EYE_LIMBUS)


def test_other_parameters_take_effect_and_are_recorded(screen, tmp_path, gazegraph):
    file, out = tmp_path / "p.yaml", tmp_path / "out"
    values = {"max_gap": 1, "use_sim_time": True, "wait_for": "recalibrator"}
    write_yaml(file, {"/**/attention": {"ros__parameters": values}})
    options = "--set", "recalibrator.method=none", "--params-file", file
    gazegraph("reprocess", screen, *options, "--out", out)
    assert contents(out, topics.GAZE) == contents(screen, topics.GAZE_RAW)
    (attention,) = [s.parameters for s in messages(out, topics.SETTINGS) if s.node == "attention"]
    assert json.loads(attention).items() >= {"max_gap": 1, "settle": 0.2}.items()


@pytest.mark.parametrize(
    ("options", "refusal"),
    [
        (["--set", "method=none"], "NODE.NAME=VALUE"),
        (["--set", "recalibrator.metod=x"], "recalibrator: unknown parameter 'metod'; use method"),
        (["--profile", "p.yaml"], "gaze_estimator does not run on"),
        (["--warp", "absent.yaml"], "cannot read"),
        (["--targets", "absent.yaml"], "cannot read"),
    ],
)
def test_a_refusal_leaves_nothing_behind(screen, tmp_path, gazegraph, options, refusal):
    assert refusal in gazegraph("reprocess", screen, *options, "--out", tmp_path / "o", fails=True)
    assert not list(tmp_path.iterdir())


def test_a_bag_is_never_replaced(screen, gazegraph):
    assert "never replaced" in gazegraph("reprocess", screen, "--out", screen, fails=True)


def test_a_misspelt_node_in_a_parameter_file_is_refused(screen, tmp_path, gazegraph):
    file, words = tmp_path / "p.yaml", ("reprocess", screen, "--out", tmp_path / "out")
    for name, refusal in (
        ("/**/recalibrater", "is it recalibrator"),
        ("/lab/attention", "nothing"),
    ):
        write_yaml(file, {name: {"ros__parameters": {"method": "none"}}})
        assert refusal in gazegraph(*words, "--params-file", file, fails=True)


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("two")
    with simulation("screen", folder / "study", 120) as rig:
        for person, shift in (("P01", 0.1), ("P02", -0.1)):
            rig.call("recorder/start_session", SessionRequest(person))
            rig.run(0.3)
            warp = CubicWarp(np.eye(2, 10) * [[shift], [0]]).to_document()
            write_yaml(folder / "warps" / f"{person}.yaml", warp | {"participant": person})
    return folder, [bag for bag in find_bags([folder]) if "P0" in str(bag.relative_to(folder))]


@pytest.mark.parametrize("way", ["--warp={}", "--set=recalibrator.warp={}"])
def test_one_persons_calibration_reaches_nobody_else(study, tmp_path, gazegraph, way):
    folder, bags = study
    words = "reprocess", way.format(folder / "warps/P01.yaml"), "--out", tmp_path / "out"
    assert "several people" in gazegraph(*words, *bags, fails=True)
    assert "was saved for P01" in gazegraph(*words, bags[1], fails=True)
    assert not list(tmp_path.rglob("*.mcap"))


def test_a_folder_gives_each_person_their_own(study, tmp_path, gazegraph):
    folder, bags = study
    gazegraph("reprocess", *bags, "--warp", folder / "warps", "--out", tmp_path)
    for bag, shift in zip(find_bags([tmp_path]), (0.1, -0.1), strict=True):
        pairs = zip(messages(bag, topics.GAZE), messages(bag, topics.GAZE_RAW), strict=True)
        moved = [new.screen_x - raw.screen_x for new, raw in pairs if not raw.status]
        assert moved[-1] == pytest.approx(shift)
