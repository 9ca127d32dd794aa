import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazegraph.errors import InputError
from gazegraph.geometry.screen import ScreenGeometry
from gazegraph.graph import topics
from gazegraph.messages.base import SECOND, Header, Status
from gazegraph.messages.gaze import Gaze
from gazegraph.messages.study import Marker, MarkerKind
from gazegraph.recordings.bag_writer import BagWriter
from gazegraph.recordings.gaze_files import read_gaze_file
from gazegraph.recordings.gaze_samples import GazeOptions
from gazegraph.recordings.gaze_times import unround

SCREEN = ScreenGeometry.centred((1000, 800), (500, 400), 600)
GIVEN = GazeOptions(screen=SCREEN)
AREA = "gaze_point_on_display_area"

# Each holds three samples 10 ms apart: at (0.25, 0.5), lost, and at (0.5, 0.25).
FILES = {
    "plain": "t_s,x_px,y_px,valid\n1,250,400,1\n1.01,7,7,0\n,,,\n1.02,500,200,TRUE\n",
    "plain zeros": "Time (µs);X;Y\n1000000;250,0;400\n1010000;0;0\n1020000;500;200\n",
    "plain sentinel": "timestamp\tx_px\ty_px\n1000\t250\t400\n1010\t-32768\t1e8\n1020\t500\t200\n",
    "plain shares": "t_ms,screen_x,screen_y\n1000,.25,.5\n1010,-1,-1\n1020,.5,.25\n",
    "plain export": "t_s,stamp_ns,screen_x,screen_y,x_px,y_px\n"
    "1,,.25,.5,,\n1.01,,,,,\n1.02,,.5,.25,,",
    "plain centred": "timestamp,left_x,left_y,target_id,tar_x,tar_y\n"
    "1000,-250,0,1,0,0\n1010,,,1,0,0\n1020,0,-200,-1,-1,-1\n",
    "tobii-pro-lab px": "Recording timestamp [μs]\tSensor\tEvent\tGaze point X [DACS px]\t"
    "Gaze point Y [DACS px]\n0\t\tRecordingStart\t\t\n1000000\tEye Tracker\t\t250\t400\n"
    "1004000\tMouse\t\t\t\n1010000\tEye Tracker\t\t\t\n1020000\tEye Tracker\t\t500\t200\n",
    "tobii-pro-lab bare": "Recording timestamp\tEvent\tGaze point X\tGaze point Y\n"
    "1000\t\t250\t400\n1003\tKeyboardEvent\t\t\n1010\t\t\t\n1020\t\t500\t200\n",
    "tobii-pro-lab mm": "Recording timestamp\tValidity right\tGaze point right X (DACSmm)\t"
    "Gaze point right Y (DACSmm)\n1000\tValid\t125,0\t200,0\n1001\t\t\t\n1010\tInvalid\t\t\n"
    "1020\tValid\t250,0\t100,0\n",
    "tobii-studio old": "Recording name:\tRec 1\n\nTimestamp\tGazePointXLeft\tGazePointYLeft\t\r\n"
    "1000\t250\t400\t\r\n1010\t-1000\t-800\t\r\n1020\t500\t200\t\r\n",
    "tobii-studio 3": "RecordingTimestamp\tGazePointLeftX (ADCSpx)\tGazePointLeftY (ADCSpx)\t"
    "ValidityLeft\n1000\t250\t400\t0\n1010\t9\t9\t4\n1015\t\t\t\n1020\t500\t200\t1\n",
    "tobii-sdk tuples": f"system_time_stamp,left_{AREA},right_{AREA},right_gaze_point_validity\n"
    '1000000,"(0.24, 0.5)","(0.26, 0.5)",1\n1010000,"(nan, nan)","(0.1, 0.1)",0\n'
    '1020000,"[0.49 0.25]","(nan, nan)",0\n',
    "tobii-sdk flat": f",device_time_stamp,left_{AREA}_x,left_{AREA}_y,left_gaze_point_valid\n"
    "0,1000000,0.25,0.5,True\n1,1010000,0,0,False\n2,1020000,0.5,0.25,True\n",
    "tobii-tx300": "Time\tLGazePos2dx\tLGazePos2dy\tLValidity\n"
    "1000000\t0.25\t0.5\t0\n1010000\t-1\t-1\t4\n1020000\t0.5\t0.25\t0\n",
}


@pytest.fixture
def read(tmp_path):
    def read(text, options=GIVEN):
        (path := tmp_path / "gaze.txt").write_text(text, encoding="utf-8")
        return read_gaze_file(path, options)

    return read


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_samples(read, name):
    recording = read(FILES[name])
    assert recording.format == name.split()[0]
    assert recording.times == pytest.approx([1, 1.01, 1.02])
    np.testing.assert_allclose(recording.points, [(0.25, 0.5), (np.nan, np.nan), (0.5, 0.25)])


def test_an_export_gives_its_own_geometry_unless_overruled(read):
    text = (
        "Recording timestamp,Gaze point X,Gaze point Y,Recording resolution width,"
        "Recording resolution height,Eye position left Z [DACS mm]\n0,5,5,1000,800,600\n8,5,5,,,0"
    )
    assert read(text, GazeOptions(screen_mm=(500, 400))).screen == SCREEN
    assert read(text, GazeOptions(screen=SCREEN, distance_mm=700)).screen.distance == 0.7
    with pytest.raises(InputError, match="give --screen-mm WxH, or"):
        _ = read(text, GazeOptions()).degrees


def test_options_settle_what_a_file_leaves_open(read):
    assert read("x_px,y_px\n5,5\n,\n5,5\n", GazeOptions(rate_hz=50)).times.tolist() == [
        0,
        0.02,
        0.04,
    ]
    assert read("t_s,x_px,y_px\n0,5,5\n4,5,5\n", GazeOptions(time_unit="ms")).rate_hz == 250
    centred = read(
        "t_s,x_px,y_px\n0,0,0\n.01,-500,-400\n", GazeOptions(screen=SCREEN, origin="centre")
    )
    assert centred.points.tolist() == [[0.5, 0.5], [0, 0]]
    assert read(FILES["tobii-sdk tuples"], GazeOptions(eye="right")).valid.tolist() == [1, 0, 0]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("x_px,y_px\n5,5\n6,6\n", "--rate"),
        ("t_s,x_px,y_px\n0,5,5\n4,6,6\n", "--time-unit"),
        ("t_s,x_px,y_px\n0,-50,-50\n.01,60,-60\n", "--origin"),
        ("t_s,x,y\n0,0.5,0.5\n.01,0.6,0.6\n", "screen_x"),
        ("t_s,x_px,y_px\n5,5,5\n5.01,5,5\n0,5,5\n", "jumps back at sample 3"),
        ("t_s,x_px,y_px\n0,5,5\n,5,5\n", "sample 2 has gaze but no timestamp"),
        ("t_s,x_px\n0,5\n", "y_px"),
        ("t_s,x_px,y_px\n", "fewer than two"),
        ("Recording name,Gaze point X,Gaze point Y\nA,5,5\nB,5,5\n", "several recordings"),
        (f'time,left_{AREA}\n0,"(1, 2, 3)"\n', "is not 2 numbers"),
    ],
)
def test_a_refusal_names_the_fix(read, text, complaint):
    with pytest.raises(InputError, match=complaint):
        read(text)


def test_a_sample_out_of_order_is_lost(read):
    recording = read("t_s,x_px,y_px\n0,5,5\n.01,5,5\n.03,5,5\n.02,5,5\n.04,5,5\n.05,5,5\n")
    assert recording.valid.tolist() == [1, 1, 1, 0, 1, 1]
    assert (np.diff(recording.times) >= 0).all()


@given(st.sampled_from([60, 120, 300, 600, 750, 1200]), st.floats(0, 1e5), st.floats(0.2, 3))
def test_rounding_to_milliseconds_is_undone(rate, start, pause):
    exact = start + np.arange(2000) / rate + pause * (np.arange(2000) > 900)
    assert (
        np.abs(np.diff(unround(exact.round(3))) - np.diff(exact))[np.arange(1999) != 900].max()
        < 5e-5
    )


def test_exact_stamps_are_left_alone():
    random = np.random.default_rng(0)
    with_missing_rows = np.flatnonzero(random.random(2000) > 0.02) / 1000
    for times in (with_missing_rows, np.cumsum(random.uniform(0.003, 0.004, 500))):
        assert np.array_equal(unround(times), times)


def test_a_bag_gives_raw_gaze_with_its_screen_and_targets(tmp_path):
    with BagWriter(tmp_path / "bag") as writer:
        writer.write(topics.SCREEN, SCREEN.to_message(0), SECOND)
        for index in range(4):
            header = Header(stamp := SECOND + index * SECOND // 100)
            status = Status.LOST if index == 1 else Status.VALID
            for topic, x in ((topics.GAZE_RAW, 0.25), (topics.GAZE, 0.3)):
                writer.write(
                    topic, Gaze(header, status, (0, 0, 1), screen_x=x, screen_y=0.5), stamp
                )
            if index == 2:
                marker = Marker(header, MarkerKind.STIMULUS_ON, "dot", 0.2, 0.5)
                writer.write(topics.MARKERS, marker, stamp)
    raw = read_gaze_file(tmp_path / "bag", GazeOptions(with_origins=True))
    assert (raw.format, raw.screen, round(raw.rate_hz)) == ("bag", SCREEN, 100)
    np.testing.assert_array_equal(raw.points[:, 0], [0.25, np.nan, 0.25, 0.25])
    np.testing.assert_array_equal(raw.targets[:, 0], [np.nan, np.nan, 0.2, 0.2])
    assert raw.origins[0].tolist() == [0, 0, 1]
    assert read_gaze_file(tmp_path / "bag", GazeOptions(topic="gaze")).points[0, 0] == 0.3


def test_a_bag_without_a_screen_gives_angles(tmp_path):
    with BagWriter(tmp_path / "bag") as writer:
        for stamp in (SECOND, SECOND + SECOND // 30):
            gaze = Gaze(Header(stamp), Status.VALID, direction=(-0.5, 0, -(0.75**0.5)))
            writer.write(topics.GAZE, gaze, stamp)
    assert read_gaze_file(tmp_path / "bag").degrees[0] == pytest.approx([30, 0])


@pytest.mark.parametrize(
    ("pattern", "kind", "rates"),
    [
        ("prolab_fusion/*.tsv", "tobii-pro-lab", {120}),
        ("studio_potsdam/*sv", "tobii-studio", {50}),
        ("i2mc_tx300/*/*.tsv", "tobii-tx300", {300}),
        ("etdqualitizer/*.tsv", "plain", {120, 600, 1000}),
        ("lookatpoint_el/S1.csv.gz", "plain", {1000}),
        ("lund2013/*/*.csv.gz", "plain", {200, 500}),
    ],
)
def test_published_recordings_open_unedited(shared_data, pattern, kind, rates):
    options = GazeOptions((1920, 1080), (528, 297), 650, rate_hz=500, with_origins=True)
    recordings = [read_gaze_file(path, options) for path in (shared_data / "gaze").glob(pattern)]
    assert {(each.format, round(each.rate_hz)) for each in recordings} == {(kind, r) for r in rates}
    for each in recordings:
        assert each.valid.mean() > 0.3
        assert (np.abs(np.nanmedian(each.points, axis=0) - 0.5) < 0.5).all()
        assert each.origins is None or 0.5 < np.nanmedian(each.origins[:, 2]) < 0.7
