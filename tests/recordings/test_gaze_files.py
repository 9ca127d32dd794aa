import gzip
import json

import h5py
import numpy as np
import pytest

from gazegraph.errors import InputError
from gazegraph.geometry.screen import ScreenGeometry
from gazegraph.graph import topics
from gazegraph.messages.base import SECOND, Header, Status
from gazegraph.messages.gaze import Gaze
from gazegraph.messages.study import Marker, MarkerKind
from gazegraph.recordings.bag_writer import BagWriter
from gazegraph.recordings.gaze_files import find_gaze_files, original_rows, read_gaze_file
from gazegraph.recordings.gaze_samples import GazeOptions

SCREEN = ScreenGeometry.centred((1000, 800), (500, 400), 600)
GIVEN = GazeOptions(screen=SCREEN)
POINTS = [(0.25, 0.5), (np.nan, np.nan), (0.5, 0.25)]
AREA = "gaze_point_on_display_area"
PYGAZE = (
    "TimeStamp\tEvent\tGazePointXLeft\tGazePointYLeft\tValidityLeft\tPupilSizeLeft\t"
    "PupilValidityLeft\n"
)
INFANT = "Session Start\n" + PYGAZE.replace("Event\t", "")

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
    "plain initials": ",time,L_X,L_Y,L_P,L_V\n7,1000,250,400,3,True\n8,1010,9,9,3,False\n"
    "9,1020,500,200,3,True\n",
    "plain spaces": "# x and y\n#  t_s  x  y\n  1.00  250  400\n1.01 nan nan\n1.02 500 200 \n",
    "plain R": '"t_s" "xp" "yp"\n"1" 1 250 400\n"2" 1.01 NA NA\n"3" 1.02 500 200\n',
    "plain clock": "time;x;y\n00:00:01,000;250;400\n00:00:01,010;;\n00:00:01,020;500;200\n",
    "plain date": "time,x,y\n1970-01-01T00:00:01Z,250,400\n1970-01-01T00:00:01.01Z,,\n"
    "1970-01-01T00:00:01.02Z,500,200\n",
    "plain chatter": 't_s,x,y\nready, set, go, now\n1,250,400\n"oops\n1.01,,\n1.02,500,200\n',
    "tobii-pro-lab no eyes": "Recording timestamp,Gaze point X,Gaze point Y,Gaze point left X,"
    "Gaze point left Y\n1000,250,400,,\n1010,,,,\n1020,500,200,,\n",
    "gazepoint filtered": "TIME,FPOGX,FPOGY,FPOGV\n1,.25,.5,1\n1.01,.3,.3,0\n1.02,.5,.25,1\n",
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
    "tobii-studio few": "Timestamp,GazePointX,GazePointY\n1000,250,400\n1010,0,0\n1020,500,200\n",
    "e-prime 2": "TETTime\tXGazePosLeftEye\tYGazePosLeftEye\tValidityLeftEye\n"
    "1000\t0.25\t0.5\t0\n1010\t-1.#IND\t0.3\t4\n1020\t0.5\t0.25\t0\n",
    "e-prime 3": "RTTime\tGazePointPositionDisplayXLeftEye\tGazePointPositionDisplayYLeftEye\t"
    "GazePointValidityLeftEye\n1000\t250\t400\t1\n1010\t7\t7\t0\n1020\t500\t200\t1\n",
    "smi converted": "## [iView]\n##\nTime\tType\tTrial\tR POR X [px]\tR POR Y [px]\n"
    "1000000\tSMP\t1\t250,00\t400,00\n1000100\tMSG\t1\t# Message: 1,5 s\n"
    "1010000\tSMP\t1\t0,00\t0,00\n1020000\tSMP\t1\t500,00\t200,00\n",
    "smi begaze": "RecordingTime [ms]\tCategory Group\tPoint of Regard Left X [px]\t"
    "Point of Regard Left Y [px]\n999\tInformation\t-\t-\n1000\tEye\t250\t400\n"
    "1010\tEye\t0\t0\n1020\tEye\t500\t200\n",
    "gazepoint": "CNT,TIME(2022/09/19 13:34:49.156),TIMETICK(f=10000000),FPOGX,FPOGY,BPOGX,BPOGY,"
    "BPOGV,\n0,1,7,.3,.3,.25,.5,1,\n1,1.01,8,.3,.3,.25,.5,0,\n2,1.02,9,.3,.3,.5,.25,1,\n",
    "pygaze tobii": f"pygaze initiation report start\n{PYGAZE}1000\t\t250\t400\t1\t3\t1\n"
    f"1001\tgo\npygaze calibration report start\n{PYGAZE}1010\t\t7\t7\t0\t-1\t0\n"
    "1020\t\t500\t200\t1\t3\t1\n",
    "pygaze eyetribe": "timestamp\ttime\tpsize\tLrawx\tLrawy\nnoon\t1000\t9\t250\t400\n"
    "MSG\tnoon\t1001\tgo\nnoon\t1010\t0\t0\t0\nnoon\t1020\t9\t500\t200\n",
    "psychopy-tobii pixels": f"{INFANT}1000\t-250\t0\t1\t3\t1\n1010\tnan\tnan\t0\tnan\t0\n"
    "1020\t0\t200\t1\t3\t1\n1005\tpicture on\nSession End\n",
    "psychopy-tobii heights": f"PsychoPy units:\theight\n{INFANT}1000\t-0.3125\t0\t1\t3\t1\n"
    "1010\tnan\tnan\t0\tnan\t0\n1020\t0\t0.25\t1\t3\t1\n",
    "psychopy-tobii norm": f"PsychoPy units:\tnorm\n{INFANT}1000\t-0.5\t0\t1\t3\t1\n"
    "1010\tnan\tnan\t0\tnan\t0\n1020\t0\t0.5\t1\t3\t1\n",
    "psychopy-tobii degrees": f"PsychoPy units:\tdeg\n{INFANT}1000\t-11.9366207\t0\t1\t3\t1\n"
    "1010\tnan\tnan\t0\tnan\t0\n1020\t0\t9.5492966\t1\t3\t1\n",
    "psychopy-iohub": "time\tlogged_time\tleft_gaze_x\tleft_gaze_y\tstatus\n"
    "1\t7\t-250\t0\t2\n1.01\t8\t0\t0\t20\n1.02\t9\t0\t200\t0\n",
    "pupil-core surface": "world_timestamp,gaze_timestamp,x_norm,y_norm,confidence\n"
    "1,1,.25,.5,.9\n1,1.01,.3,.3,.2\n1,1.02,.5,.75,1\n",
    "pupil-core scene": "gaze_timestamp,confidence,norm_pos_x,norm_pos_y\n"
    "1,.9,.25,.5\n1.01,.2,.3,.3\n1.02,1,.5,.75\n",
    "eyelink renamed": "START\t1000 \tRIGHT\tSAMPLES\n1000\t  250.0\t  400.0\t  900.0\t...\n"
    "SBLINK R 1010\n1010\t   .\t   .\t    0.0\t...\n1020\t  500.0\t  200.0\t 900.0\t...\n1030\t  5",
    "eyelink centred": "MSG 900 GAZE_COORDS -500 400 500 -400\nSTART 1000 LEFT SAMPLES\n"
    "1000 -250 0 900\n1010 . . 0\n1020 0 200 900\nEND 1021\n2 3 4 5\n",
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
    np.testing.assert_allclose(recording.points, POINTS)


@pytest.mark.parametrize(("eyes", "flags"), [(1, "\t..."), (2, "\t....."), (1, ""), (2, "")])
def test_an_asc_file_of_samples_alone(tmp_path, eyes, flags):
    rows = {1000: "\t 250.0\t 400.0\t 9.0", 1010: "\t .\t .\t 0.0", 1020: "\t 500.0\t 200.0\t 9.0"}
    text = "".join(f"{stamp}{cells * eyes}{flags}\n" for stamp, cells in rows.items())
    (tmp_path / "gaze.asc").write_text(text)
    recording = read_gaze_file(tmp_path / "gaze.asc", GIVEN)
    assert len(recording.eyes) == eyes
    np.testing.assert_allclose(recording.points, POINTS)


def test_data_viewers_report_is_text_whatever_its_name(tmp_path):
    header = "TRIAL_INDEX\tTIMESTAMP\tRIGHT_GAZE_X\tRIGHT_GAZE_Y\tLEFT_GAZE_X\tLEFT_GAZE_Y\n"
    rows = "1\t1000\t250\t400\t.\t.\n1\t1010\t.\t.\t.\t.\n1\t1020\t500\t200\t.\t.\n"
    (tmp_path / "samples.xls").write_text(header + rows, encoding="utf-16")
    np.testing.assert_allclose(read_gaze_file(tmp_path / "samples.xls", GIVEN).points, POINTS)


def test_a_makers_table_takes_its_labels_from_the_columns_named(read):
    rows = (f"{1000 + 10 * n}\t.5\t.5\t{n // 2}\tcue\t{'ab'[n // 2]}.png\tleft\n" for n in range(4))
    text = "TETTime\tXGazePosLeftEye\tYGazePosLeftEye\tTrialId\tStimulus\tImage\tSide\n"
    columns = {"stimulus": "Image", "condition": "Side"}
    recording = read(text + "".join(rows), GazeOptions(columns=columns))
    assert recording.format == "e-prime"
    assert [(each.stimulus, each.conditions) for each in recording.trials] == [
        (name, {"condition": "left"}) for name in ("a.png", "b.png")
    ]
    with pytest.raises(InputError, match="no column 'Picture'"):
        read(text, GazeOptions(columns={"stimulus": "Picture"}))


def test_columns_that_are_named_count_beside_the_messages(read):
    text = (
        "Recording timestamp,Event,Event value,Gaze point X,Gaze point Y,Age,Media\n"
        "0,TextStart,hello,,,9m,\n1,,,5,5,9m,a.png\n11,,,5,5,9m,b.png\n"
    )
    (trial,) = read(text, GazeOptions(columns={"condition": "Age"})).trials
    assert (trial.stimulus, trial.conditions) == ("hello", {"condition": "9m"})
    trials = read(text, GazeOptions(columns={"stimulus": "Media"})).trials
    assert [each.stimulus for each in trials] == ["a.png", "b.png"]


def test_an_export_gives_its_own_geometry_unless_overruled(read):
    text = (
        "Recording timestamp,Gaze point X,Gaze point Y,Recording resolution width,"
        "Recording resolution height,Eye position left Z [DACS mm]\n0,5,5,1000,800,600\n8,5,5,,,0"
    )
    assert read(text, GazeOptions(screen_mm=(500, 400))).screen == SCREEN
    assert read(text, GazeOptions(screen=SCREEN, distance_mm=700)).screen.distance == 0.7
    with pytest.raises(InputError, match="give --screen-mm WxH, or"):
        _ = read(text, GazeOptions()).degrees


def test_a_pupil_in_millimetres_has_no_thousands(read):
    text = "Recording timestamp\tGaze point X\tGaze point Y\tPupil diameter left\n"
    assert read(text + "0\t5\t5\t3,214\n8\t5\t5\t3,220\n").pupil == pytest.approx([3.214, 3.22])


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
        ("t_s,x,y\n0,0.5,0.5\n.01,0.6,0.6\n", "--unit screen"),
        ("t_s,x_px,y_px\n0,5,5\n,5,5\n", "row 2, t_s: '' is no timestamp"),
        ("time,x_px,y_px\n1st,5,5\n2nd,5,5\n", "'1st' is no timestamp"),
        ("time,x_px,y_px\n637000000000000000,5,5\n637000000000100000,5,5\n", "no known clock"),
        ("t_s,eye,x_px,y_px\n0,L,5,5\n0,R,6,6\n1,L,5,5\n1,R,6,6\n", "a row for each eye"),
        ("t_s,x_px,y_px\n0,1500,900\n.01,1600,900\n", "far off a screen of 1000x800"),
        ("t_s,x_deg,y_deg\n0,0.5,0.4\n.01,0.7,0.4\n", "between 0 and 1.*--unit screen"),
        ("Timestamp,GazePointX,GazePointY\n0,-400,9\n10,400,9\n", "--origin"),
        (
            "TIME,FPOGID,BPOGX,BPOGY\n" + "".join(f"{n / 4},{n},.5,.5\n" for n in range(5)),
            "a row for each fixation",
        ),
        ("t_s,x_px\n0,5\n", "reads Tobii Pro Lab.*EyeLink ASC.*--column"),
        ("t_s,x_px,y_px\n0,5 mm,5\n.01,6 mm,5\n", "'5 mm' is not a number"),
        ("Sensor,Gaze point X (MCSnorm),Gaze point Y (MCSnorm)\n", "media"),
        ("subject,t_s,x_px,y_px\nA,0,5,5\nB,0,5,5\n", "several recordings"),
        ("START 1 LEFT SAMPLES\nSAMPLES HREF LEFT\n", "edf2asc -sg"),
        ("START 1 LEFT EVENTS\nEFIX L 1 2\n", "no samples"),
        ("t_s,x_px,y_px\n", "fewer than two"),
        ("Recording name,Gaze point X,Gaze point Y\nA,5,5\nB,5,5\n", "several recordings"),
        (f'time,left_{AREA}\n0,"(1, 2, 3)"\n', "is not a number"),
    ],
)
def test_a_refusal_names_the_fix(read, text, complaint):
    with pytest.raises(InputError, match=complaint):
        read(text)


def test_any_table_is_read_through_its_columns_names(read):
    text = "x,Zeit,Güte,横,縦,Bild\n1,1000,1,250,400,a\n2,1010,0,7,7,a\n3,1020,1,500,200,b\n"
    columns = {"time": "zeit", "x": "横", "y": "縦", "valid": "Güte", "stimulus": "Bild"}
    recording = read(text, GazeOptions(screen=SCREEN, columns=columns))
    np.testing.assert_array_equal(recording.points, POINTS)
    assert [trial.stimulus for trial in recording.trials] == ["a", "b"]
    with pytest.raises(InputError, match="--column needs x and y"):
        read(text, GazeOptions(columns=columns | {"colour": "x"}))


def spans(recording):
    return [(t.name, t.stimulus, round(t.start, 4), round(t.end, 4)) for t in recording.trials]


def test_pro_labs_events_give_trials_and_its_rows_are_kept(read):
    head = "Recording timestamp\tSensor\tParticipant name\tEvent\tEvent value\tGaze point X\t"
    rows = [f"{10 * n}\tEye Tracker\tP7\t\t\t5\t5\t3,5\t007" for n in range(6)]
    rows[1:1] = ["5\t\tP7\tImageStimulusStart\tcat"]
    rows[4:4] = ["25\t\tP7\tImageStimulusEnd\tcat", "25\t\tP7\tImageStimulusStart\tcat"]
    recording = read(f"{head}Gaze point Y\tPupil diameter left\tOwn\n" + "\n".join(rows))
    assert spans(recording) == [("1", "cat", 0.01, 0.03), ("2", "cat", 0.03, 0.06)]
    assert recording.notes[0] == (0.005, "ImageStimulusStart cat")
    assert (recording.participant, recording.pupil_unit, recording.pupil[0]) == ("P7", "mm", 3.5)
    own = original_rows(recording)["Own"]
    assert (len(own), set(own[recording.rows])) == (9, {"007"})


def test_corrected_gaze_is_read_with_the_labels_of_the_makers_columns_beside_it(read):
    recording = read(
        "t_s,x_px,y_px,Participant name,Gaze point X,Gaze point Y,Presented Stimulus name\n"
        "0,250,400,P7,9,9,cat\n.01,250,400,P7,9,9,cat\n"
    )
    assert (recording.points[0].tolist(), recording.participant) == ([0.25, 0.5], "P7")
    assert spans(recording) == [("1", "cat", 0, 0.02)]


def test_eyelinks_messages_give_trials_conditions_and_geometry(read):
    text = (
        "** CONVERTED FROM a.edf\nMSG\t1 DISPLAY_COORDS 0 0 1279 1023\n"
        "MSG\t2 !CAL VALIDATION HV9 L LEFT GOOD ERROR 0.40 avg. 0.9 max\nMSG\t5 TRIALID a\n"
        "START\t10\tLEFT\tSAMPLES\nPUPIL\tAREA\n10\t5\t5\t90\nMSG\t11 -3 !V IMGLOAD TOP p/cat.png\n"
        "12\t5\t5\t90\nEND\t13\nMSG\t14 !V TRIAL_VAR side far left\nMSG\t15 TRIAL_RESULT 0\n"
        "MSG\t16 TRIALID b\nSTART\t20\tLEFT\tRIGHT\n20\t5\t5\t90\t7\t7\t80\n22\t.\t.\t0\t9\t9\t80\n"
    )
    recording = read(text, GazeOptions())
    assert spans(recording) == [("a", "cat.png", 0.01, 0.014), ("b", "", 0.02, 0.024)]
    assert recording.trials[0].conditions == {"side": "far left"}
    assert (0.014, "!V IMGLOAD TOP p/cat.png") in recording.notes
    assert (recording.points * (1280, 1024))[:, 0] == pytest.approx([5, 5, 6, 8])
    assert (recording.pupil_unit, recording.validation_deg) == ("area", 0.4)
    assert recording.to_frame().columns[-3:] == ["x_px", "y_px", "pupil_area"]


def test_smis_header_gives_the_screen_and_its_messages_the_stimuli(read):
    above = (
        "## Subject:\tP 1\n## Calibration Area:\t1000\t800\n## Head Distance [mm]:\t600\n"
        "## Stimulus Dimension [mm]:\t500\t400\n"
    )
    recording = read(above + FILES["smi converted"].replace("1,5 s", "a cat.jpg"), GazeOptions())
    assert (recording.screen, recording.participant) == (SCREEN, "P 1")
    assert spans(recording) == [("1", "a cat.jpg", 1.01, 1.03)]


def test_each_psychopy_session_is_a_trial_with_its_own_messages(read):
    samples = "".join(f"{20 * n}\t{100 * n}\t0\t1\t3\t1\n" for n in range(10))
    recording = read(f"{INFANT}{samples}50\tbell\nSession End\n" * 2)
    assert spans(recording) == [("1", "", 0, 0.2), ("2", "", 0.2, 0.4)]
    assert [note.time for note in recording.notes] == pytest.approx([0.05, 0.25])


def test_iohubs_own_file(tmp_path):
    names = "time,logged_time,gaze_x,gaze_y,pupil_measure1,pupil_measure1_type,status"
    rows = [(1, 0, -0.5, 0, 3, 77, 0), (1.01, 0, 0, 0, 0, 77, 2), (1.02, 0, 0, 0.5, 3, 77, 0)]
    with h5py.File(path := tmp_path / "p1.hdf5", "w") as file:
        events = file.create_group("data_collection/events")
        events["eyetracker/MonocularEyeSampleEvent"] = np.rec.fromrecords(rows, names=names)
        events["experiment/MessageEvent"] = np.rec.fromrecords([(1.005, b"go")], names="time,text")
    recording = read_gaze_file(str(path), unit="norm")
    np.testing.assert_array_equal(recording.points, POINTS)
    assert (recording.notes, recording.pupil_unit) == ([(1.005, "go")], "mm")
    assert original_rows(recording).columns == names.split(",")
    with pytest.raises(InputError, match="--unit"):
        read_gaze_file(path)


def test_bids_joins_the_eyes_and_inherits_its_descriptions(tmp_path):
    (folder := tmp_path / "sub-07/beh").mkdir(parents=True)
    common = {"PhysioType": "eyetrack", "Columns": ["timestamp", "x_coordinate", "y_coordinate"]}
    screen = {"ScreenDistance": 0.6, "ScreenSize": [0.5, 0.4], "ScreenResolution": [1000, 800]}
    documents = {
        tmp_path / "task-a_physio.json": common | {"StartTime": -1, "timestamp": {"Units": "ms"}},
        tmp_path / "task-a_events.json": {"StimulusPresentation": screen},
    }
    for number, eye in enumerate(("left", "right"), 1):
        stem, shift = f"sub-07_task-a_recording-eye{number}_physio", 20 * number - 30
        documents[folder / f"{stem}.json"] = {"RecordedEye": eye}
        text = f"1000\t{250 + shift}\t400\n1010\tn/a\tn/a\n1020\t{500 + shift}\t200\n"
        (folder / f"{stem}.tsv.gz").write_bytes(gzip.compress(text.encode()))
    for path, document in documents.items():
        path.write_text(json.dumps(document))
    (folder / "sub-07_task-a_events.tsv").write_text(
        "onset\tduration\ttrial_type\tstim_file\tSide\n-0.99\t0.02\tone\tcat.png\tleft\n"
    )
    (file,) = find_gaze_files([tmp_path])
    recording = read_gaze_file(file)
    np.testing.assert_array_equal(recording.points, POINTS)
    assert (recording.screen, recording.participant) == (SCREEN, "07")
    assert spans(recording) == [("one", "cat.png", 1.01, 1.03)]
    assert recording.trials[0].conditions == {"Side": "left"}


def test_a_folder_gives_its_recordings_and_no_other_tables(tmp_path):
    files = {
        "P1/gaze.csv": FILES["plain"],
        "P2/gaze.tsv": FILES["smi converted"],
        "P3/gaze.edf": "",
        "P1/gaze_fixations.csv": FILES["gazepoint"],
        "anchors.csv": "file,t_start_s,t_end_s,x_px,y_px\n",
        "pupil_positions.csv": "pupil_timestamp,confidence,norm_pos_x,norm_pos_y\n",
        "README.txt": "Our study",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    assert find_gaze_files([tmp_path]) == [tmp_path / name for name in list(files)[:3]]
    with pytest.raises(InputError, match="edf2asc"):
        read_gaze_file(tmp_path / "P3/gaze.edf")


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
    with pytest.raises(InputError, match="--origin does not apply"):
        read_gaze_file(tmp_path / "bag", origin="centre")
    assert find_gaze_files([tmp_path]) == find_gaze_files([tmp_path / "bag"]) == [tmp_path / "bag"]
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
        ("lund2013/img/U*.csv.gz", "plain", {200, 500}),
        ("lookatpoint_x260/human_samples/*3.txt", "smi", {60}),
        ("eyelink_*/*.asc", "eyelink", {500, 1000}),
    ],
)
def test_published_recordings_open_unedited(shared_data, pattern, kind, rates):
    options = GazeOptions((1920, 1080), (528, 297), 650, with_origins=True)
    recordings = [read_gaze_file(path, options) for path in (shared_data / "gaze").glob(pattern)]
    assert {(each.format, round(each.rate_hz)) for each in recordings} == {(kind, r) for r in rates}
    for each in recordings:
        assert each.valid.mean() > 0.3
        assert (np.abs(np.nanmedian(each.points, axis=0) - 0.5) < 0.5).all()
        assert each.origins is None or 0.5 < np.nanmedian(each.origins[:, 2]) < 0.7
