"""A table of several recordings gives what their own files would."""

import pytest

from gazegraph.errors import InputError
from gazegraph.recordings.gaze_files import read_gaze_file
from gazegraph.recordings.gaze_samples import GazeOptions
from gazegraph.recordings.gaze_split import split_recordings

HEADER = "Recording timestamp;Participant name;Recording name;Event;Gaze point X;Gaze point Y\n"


def recording_of(person, name, x):
    samples = "".join(f"{10 * n};{person};{name};;{x},5;400\n" for n in range(9))
    return f'{HEADER}{samples}85;;;"done; {x}";;\n'


@pytest.mark.parametrize("part", [100, 2**23])
def test_each_recording_gets_its_own_rows(tmp_path, monkeypatch, part):
    monkeypatch.setattr("gazegraph.files.cells._PART_CHARACTERS", part)
    everyone = [("Zoë", "1", 100), ("Zoë", "2", 200), ("../Al", "1", 300), ("..?al", "1", 400)]
    (path := tmp_path / "all.csv").write_text("".join(recording_of(*own) for own in everyone))
    with pytest.raises(InputError, match="gazegraph split"):
        read_gaze_file(path)
    files = split_recordings(path, tmp_path / "study")
    assert sorted(files) == sorted((tmp_path / "study").iterdir())
    for file, (person, _, x) in zip(files, everyone, strict=True):
        own = read_gaze_file(file)
        assert (own.participant, own.gaze[:, 0].tolist()) == (person, [x + 0.5] * 9)
        assert [note.text for note in own.notes] == [f"done; {x}"]


def test_names_are_asked_for_and_no_file_is_replaced(tmp_path):
    (path := tmp_path / "A.csv").write_text(text := "child,t_s,x,y\nB,0,5,5\nA,0,6,6\n")
    with pytest.raises(InputError, match="--column participant=NAME"):
        split_recordings(path, tmp_path)
    with pytest.raises(InputError, match="exists"):
        split_recordings(path, tmp_path, GazeOptions(columns={"participant": "child"}))
    assert [file.read_text() for file in tmp_path.iterdir()] == [text]
