import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.live import need_ros

from gazegraph.errors import InputError
from gazegraph.graph.launch_description import read_parameters
from gazegraph.graph.launch_file import find_launch_file, read_launch_file, typed_parameters

NODE = "node: {pkg: gazegraph_ros, exec: attention"


@pytest.fixture
def read(tmp_path):
    def read(*actions, **arguments):
        path = tmp_path / "own.launch.yaml"
        path.write_text("launch:\n" + "".join(f"  - {action}\n" for action in actions))
        return read_launch_file(path, arguments).nodes

    return read


@pytest.mark.parametrize("rig", ["camera", "corneal", "screen", "infrared"])
def test_shipped_files_give_valid_parameters(rig):
    for node in read_launch_file(find_launch_file(rig), {}).nodes:
        assert node.stage_parameters()
        assert node.respawn
        assert node.environment["GAZEGRAPH_NETWORK"] == "local"


@given(st.text())
def test_a_users_value_stays_text(text):
    nodes = read_launch_file(find_launch_file("screen"), {"record": text}).nodes
    assert next(n for n in nodes if n.name == "recorder").parameters()["directory"] == text


def test_an_included_graph_leaves_the_robots_nodes_alone(read):
    include = "$(find-pkg-share gazegraph_ros)/launch/screen.launch.yaml"
    *ours, robot = read(
        f"include: {{file: {include}, arg: [{{name: namespace, value: head}}]}}",
        "node: {pkg: robot, exec: neck}",
    )
    assert {node.namespace for node in ours} == {"head"}
    assert (robot.full_name, robot.environment) == ("/neck", {})


def test_what_is_typed_wins_over_a_parameter_file_and_a_default_does_not(tmp_path):
    path = tmp_path / "parameters.yaml"
    path.write_text(
        "/**: {ros__parameters: {wheel_base: 0.3}}\n"
        "/**/recorder: {ros__parameters: {room_video: true, consent: true}}\n"
    )
    typed = {"params_file": str(path), "room_video": "false"}
    nodes = read_launch_file(find_launch_file("camera"), typed).nodes
    recorder = {node.name: node.stage_parameters() for node in nodes}["recorder"]
    assert (recorder.room_video, recorder.consent) == (False, True)
    under_ros2_launch = typed_parameters(typed | {"rig_kind": "camera"})
    assert under_ros2_launch["recorder"] == {"room_video": False}


def test_conditions(read):
    nodes = read(
        "arg: {name: extra, default: 'false'}",
        f"{NODE}, name: with_it, if: $(var extra)}}",
        f"{NODE}, name: without, unless: $(var extra)}}",
        extra="True",
    )
    assert [node.name for node in nodes] == ["with_it"]


@pytest.mark.parametrize(
    ("action", "cause"),
    [
        ("timer: {period: 1}", "does not know timer; use ros2 launch"),
        (f"{NODE}, cwd: .}}", "does not know node with cwd"),
        (f"{NODE}, name: $(env HOME)}}", r"does not know \$\(env\)"),
        (f"{NODE}, name: $(var nobody)}}", "before its arg is declared"),
        (f"{NODE}, namespace: 2nd rig}}", "is no ROS name"),
        (f"{NODE}, if: perhaps}}", "neither true nor false"),
        (f"{NODE}, param: [{{name: a, value: '1', type: int}}]}}", "ros2 launch refuses it"),
        ("arg: {name: bag}", "give bag:="),
        ("node: {pkg: gazegraph_ros}", "the entry 'exec' is missing"),
    ],
)
def test_what_it_does_not_know_is_refused(read, action, cause):
    with pytest.raises(InputError, match=cause):
        read(action)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["corneal", "recrod:=x"], "no argument 'recrod'; use record"),
        (["corneal", "network:=open"], "one of local, gaze, all"),
        (["corneal", "record=x"], "name:=value"),
        (["corneal", "monitor_port:=web"], "port must be"),
        (["retinal"], "corneal, extra_camera, infrared"),
    ],
)
def test_mistyped_commands_start_nothing(gazegraph, words, cause):
    assert cause in gazegraph("launch", *words, fails=True)


def test_a_missing_parameter_file_starts_nothing(gazegraph):
    need_ros()
    assert "cannot read absent.yaml" in gazegraph(
        "launch", "corneal", "params_file:=absent.yaml", fails=True
    )


def test_parameter_files_match_nodes_as_ros_does(tmp_path):
    path = tmp_path / "parameters.yaml"
    path.write_text(
        "/**: {ros__parameters: {a: 1, b: 1}}\n"
        "/**/mapper: {ros__parameters: {b: 2}}\n"
        "left: {mapper: {ros__parameters: {c: 3}}}\n"
    )
    assert read_parameters(path, "/left/mapper") == {"a": 1, "b": 2, "c": 3}
    assert read_parameters(path, "/mapper") == {"a": 1, "b": 2}
    assert read_parameters(path, "/gaze_mapper") == {"a": 1, "b": 1}
