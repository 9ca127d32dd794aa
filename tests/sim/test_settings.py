import pytest

from gazegraph.errors import InputError
from gazegraph.graph.rigs import Rig
from gazegraph.launching import simulated_rigs
from gazegraph.sim.settings import SimulatedSource


def test_only_a_scenes_name_is_simulated():
    assert [SimulatedSource.of(name) for name in ("0", "simon.mp4", "C:/sim")] == [None] * 3
    assert SimulatedSource.of("sim_people").settings().people == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (None, "sim.yaml"),
        ("sed: 3", "sim.yaml: unknown parameter 'sed'; use seed"),
        ("sway: 50", "sway must be 0 to 0.2"),
        ("lamps_deg: [1, 2, 3]", "pairs"),
        ("fault: broken", "must be one of"),
    ],
)
def test_a_bad_file_is_named(tmp_path, text, message):
    if text:
        (tmp_path / "sim.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        SimulatedSource(f"sim:{tmp_path}/sim.yaml").settings()


def test_an_outside_rig_gets_a_demo_from_a_file_beside_its_launch_file(tmp_path, monkeypatch):
    toy = Rig("toy", tmp_path / "toy.launch.yaml", frozenset(), "")
    monkeypatch.setattr(simulated_rigs, "find_rig", lambda name: toy)
    with pytest.raises(InputError, match="has no demo"):
        simulated_rigs.simulated_rig("toy", tmp_path)
    (tmp_path / "demo").mkdir()
    (tmp_path / "demo" / "toy.yaml").write_text("simulated: {script: $here/looks.csv, rate: 5}")
    arguments = simulated_rigs.simulated_rig("toy", tmp_path, given={"rate": "$7"})
    assert arguments == {"script": f"{tmp_path}/demo/looks.csv", "rate": "$7"}
