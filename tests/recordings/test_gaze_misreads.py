"""Each kind of file that could give a wrong number in silence."""

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from gazegraph.errors import InputError
from gazegraph.recordings.binocular import EyeCombiner, combine_eyes
from gazegraph.recordings.gaze_events import find_events
from gazegraph.recordings.gaze_files import read_gaze_file
from gazegraph.recordings.gaze_names import name_key
from gazegraph.recordings.gaze_times import unround

GEOMETRY = {"screen_px": (1000, 800), "screen_mm": (500, 400), "distance_mm": 600}
POINTS = np.array([(0.2, 0.3), (0.7, 0.2), (0.3, 0.8), (0.9, 0.6)]).repeat(30, axis=0)
PIXELS, TIMES = POINTS * (1000, 800), np.arange(120) / 60
RATES = st.sampled_from([30, 60, 120, 300, 500, 1000])
SDK = "t_s,left_gaze_point_on_display_area_x,left_gaze_point_on_display_area_y"


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("gaze") / "gaze.csv"

    def read(header, *columns, edit=lambda lines: lines, **options):
        lines = [",".join(f"{cell:.15g}" for cell in row) for row in np.column_stack(columns)]
        path.write_text("\n".join([header, *edit(lines), ""]))
        return read_gaze_file(path, **GEOMETRY, **options)

    return read


def noise(count):
    return np.random.default_rng(0).normal(400, 2, (count, 2))


@pytest.mark.parametrize(
    ("header", "gaze", "options", "complaint"),
    [
        ("t_s,x,y", PIXELS - (500, 400), {"origin": "centre"}, "--origin"),
        ("t_s,x,y", (PIXELS - (500, 400)) * (1, -1), {"origin": "centre", "y_axis": "up"}, "up"),
        ("t_s,x,y", (POINTS - 0.5) * (1.25, -1), {"unit": "height"}, "height"),
        ("t_s,x,y", (POINTS - 0.5) * (2, -2), {"unit": "norm"}, "norm"),
        ("t_s,x,y", POINTS * (50, 40), {"unit": "cm"}, "cm"),
        ("t_s,x,y", POINTS * 100, {"unit": "percent"}, "percent"),
        ("t_s,x_px,y_px", POINTS * 100, {"unit": "percent"}, "percent"),
        ("t_s,x_px,y_px", POINTS, {"unit": "screen"}, "too little for pixels"),
        ("t_s,screen_x,screen_y", POINTS - 0.5, {"origin": "centre"}, "--origin"),
        ("t_s,x_deg,y_deg", PIXELS, {"unit": "px"}, "should be in degrees"),
        (SDK, PIXELS, {"unit": "px"}, "if that is pixels"),
        ("Timestamp,GazePointX,GazePointY", PIXELS - (500, 400), {"origin": "centre"}, "--origin"),
        ("t_s,x,y", (0, 800) + PIXELS * (1, -1), {"y_axis": "up"}, None),
        (SDK, (0, 1) + POINTS * (1, -1), {"origin": "bottom-left"}, None),
    ],
)
def test_other_coordinates_are_refused_until_an_option_explains_them(
    read, header, gaze, options, complaint
):
    assert read(header, TIMES, gaze, **options).points == pytest.approx(POINTS)
    if complaint:
        with pytest.raises(InputError, match=complaint):
            read(header, TIMES, gaze)


@pytest.mark.parametrize(
    ("header", "options", "complaint"),
    [
        ("t_s,x,y", {"rate_hz": 120}, "give 60 Hz, not 120"),
        ("t_s,x,y", {"topic": "gaze"}, "--topic does not apply"),
        ("t_s,x,y", {"eye": "middle"}, "eye must be one of"),
        ("n,x,y", {"rate_hz": 60, "time_unit": "s"}, "no timestamps"),
        ("t_s,x,y", {"unit": "deg", "origin": "top-left"}, "omit --origin"),
    ],
)
def test_an_option_that_cannot_be_obeyed_is_refused(read, header, options, complaint):
    with pytest.raises(InputError, match=complaint):
        read(header, TIMES, PIXELS, **options)


def test_centred_pixels_that_are_rarely_negative_are_refused(read):
    gaze = np.array([(100, 50), (400, 300), (-200, 100)]).repeat([60, 55, 5], axis=0)
    with pytest.raises(InputError, match="--origin"):
        read("t_s,x,y", TIMES, gaze)
    gaze[60:115] = 900, 700
    assert read("t_s,x,y", TIMES, gaze).points == pytest.approx(gaze / (1000, 800))


@pytest.mark.parametrize(
    ("remark", "gaze"),
    [
        ("# origin: bottom left", (0, 800) + PIXELS * (1, -1)),
        ("The y axis points up.", (0, 800) + PIXELS * (1, -1)),
        ("origin at the screen center, y_axis=up", (PIXELS - (500, 400)) * (1, -1)),
        ("# study: warm up; original: centre", PIXELS),
    ],
)
def test_a_remark_above_the_header_is_heeded(read, remark, gaze):
    assert read(f"{remark}\nt_s,x,y", TIMES, gaze).points == pytest.approx(POINTS)


def test_targets_show_that_y_points_up(read):
    table = "t_s,x,y,target_x,target_y", TIMES, (0, 800) + PIXELS * (1, -1), PIXELS
    with pytest.raises(InputError, match="--y-axis up"):
        read(*table)
    recording = read(*table, y_axis="up")
    assert np.array([recording.points, recording.targets]) == pytest.approx(np.array([POINTS] * 2))
    antisaccades = read(table[0], TIMES, (1000, 800) - PIXELS, PIXELS)
    assert antisaccades.points == pytest.approx(1 - POINTS)


def read_validity(read, name, good, bad, **options):
    def edit(lines):
        return [f"{line},{bad if 20 <= row < 40 else good}" for row, line in enumerate(lines)]

    return read(f"t_s,x,y,{name}", TIMES, PIXELS, edit=edit, **options)


@pytest.mark.parametrize(
    ("name", "good", "bad", "options"),
    [
        *(("validity", *cells, {}) for cells in ((1, 0), (0, 4), ("Valid", "Invalid"), (1, -1))),
        ("is_valid", "ok", "lost", {}),
        ("TrackLoss", "FALSE", "TRUE", {}),
        ("validity", 0, 1, {"columns": {"lost": "validity"}}),
    ],
)
def test_a_column_of_validity_is_obeyed(read, name, good, bad, options):
    recording = read_validity(read, name, good, bad, **options)
    assert np.flatnonzero(~recording.valid).tolist() == list(range(20, 40))


@pytest.mark.parametrize(
    ("name", "good", "bad"),
    [
        *(("valid", *cells) for cells in ((4, 4), (0, 4), (0, 0))),
        *(("validity", *cells) for cells in ((0, 1), (0.9, 0.1), ("gut", "schlecht"))),
    ],
)
def test_a_validity_in_doubt_is_refused(read, name, good, bad):
    with pytest.raises(InputError, match=rf"(its|row \d+,) {name}"):
        read_validity(read, name, good, bad)


@pytest.mark.parametrize("unit", [1, 1e3, 1e6])
@pytest.mark.parametrize("rate", [3, 5, 10, 60, 1200, 2000])
def test_time_without_a_unit_gives_its_rate(read, rate, unit):
    times = np.arange(1200) / rate * unit
    assert read("time,x,y", times, noise(1200)).rate_hz == pytest.approx(rate)


def test_time_that_may_be_something_else_needs_an_option(read):
    rows = np.arange(120)
    for stamps in (rows, rows + rows // 5, rows / 2, rows * 1000):
        with pytest.raises(InputError, match="--time-unit"):
            read("t,x,y", stamps, PIXELS)
    assert read("t,x,y", rows, PIXELS, rate_hz=60).times == pytest.approx(TIMES)
    assert read("t,timestamp,x,y", rows, TIMES, PIXELS).times == pytest.approx(TIMES)
    assert read("t,x,y", rows / 2, PIXELS, time_unit="s").rate_hz == 2
    with pytest.raises(InputError, match="2 samples a second"):
        find_events(read("t_s,x,y", rows / 2, PIXELS))


@pytest.mark.parametrize(
    ("start", "step", "dwell"),
    [(0, 0.5, 1), (0, 500, 2), (0, 1000, 1), (250_000, 1, 40), (1.7e9, 1, 1200)],
    ids=["2 Hz in s", "2 Hz in ms", "1 Hz in ms", "a counter", "1 Hz since 1970"],
)
def test_a_long_slow_file_does_not_pass_for_a_fast_one(read, start, step, dwell):
    places = np.random.default_rng(0).uniform(100, 700, (1200 // dwell, 2))
    with pytest.raises(InputError, match="--time-unit"):
        read("time,x,y", start + step * np.arange(1200), places.repeat(dwell, axis=0))


def test_a_trackers_milliseconds_do_not_pass_for_a_counter(read):
    recording = read("time,x,y", 250_000 + np.arange(1200), PIXELS.repeat(10, axis=0))
    assert recording.rate_hz == pytest.approx(1000)


def test_whole_seconds_are_spread_or_refused(read):
    stamps = 1.7e9 + (np.arange(6000) + 100) // 300
    assert np.diff(read("time,x,y", stamps, noise(6000)).times) == pytest.approx(1 / 300, rel=0.3)
    with pytest.raises(InputError, match="too coarse"):
        read("time,x,y", stamps[:900], noise(900))


@settings(max_examples=30)
@given(RATES, st.floats(0, 0.6), st.sampled_from([3, 6]), st.integers(0, 99))
@example(rate=1000, missing=0.5, decimals=3, seed=0)
def test_rows_missing_at_random_leave_the_rate(read, rate, missing, decimals, seed):
    times = np.flatnonzero(np.random.default_rng(seed).random(2000) > missing) / rate
    recording = read("t_s,x,y", times.round(decimals), noise(len(times)))
    assert recording.rate_hz == pytest.approx(rate, rel=0.01)


@settings(max_examples=30)
@given(st.sampled_from([60, 120, 300]), st.integers(2, 20), st.integers(1, 3), st.booleans())
def test_bunched_stamps_are_spread_again(read, rate, size, every, equal):
    index = np.arange(size * every * 20)
    waits = np.where(index // size % every == 0, size - 1 - index % size, 0)
    arrivals = (index + waits) / rate - waits * (0 if equal else 2e-5)
    recording = read("time,x,y", 1000 * arrivals, noise(len(index)))
    assert np.abs(recording.times - index / rate).max() < 0.1 / rate


ARRIVALS = {
    "late by a few milliseconds": lambda t, random: t + random.exponential(0.004, len(t)),
    "on the ticks of Windows": lambda t, random: np.ceil(t * 64) / 64,
    "polled every frame": lambda t, random: (
        np.ceil(t * 60 + 0.1) / 60 + random.random(len(t)) / 1e4
    ),
    "in hundredths": lambda t, random: t.round(2),
}


@pytest.mark.parametrize("arrival", ARRIVALS)
@pytest.mark.parametrize("rate", [120, 600])
def test_uneven_stamps_keep_their_rate_and_their_real_gaps(read, rate, arrival):
    times = np.arange(6 * rate) / rate
    times = times[(times % 2 < 1) | (times % 2 >= 1.3)]
    stamps = np.maximum.accumulate(ARRIVALS[arrival](times, np.random.default_rng(0)))
    recording = read("t_s,x,y", stamps, noise(len(times)))
    assert recording.rate_hz == pytest.approx(rate, rel=0.01)
    assert recording.valid.all()
    assert np.ptp(recording.times - times) < 0.03
    assert np.quantile(np.abs(np.diff(recording.times - times)), 0.9) < 0.1 / rate


@pytest.mark.parametrize(("rows", "stamp"), [([0], 0), ([119], 9e8), ([40, 41, 42], 0)])
def test_a_stamp_of_no_sample_stretches_no_recording(read, rows, stamp):
    times, gaze = TIMES + 5000, PIXELS.copy()
    times[rows], gaze[rows] = stamp, 0
    assert read("t_s,x,y", times, gaze).times == pytest.approx(np.delete(TIMES + 5000, rows))


@pytest.mark.parametrize("mark", [(0, 0), (-500, -400), (999, 999)])
def test_a_programs_own_mark_for_lost_gaze_is_no_place(read, mark):
    gaze = PIXELS - (500, 400) + np.random.default_rng(0).normal(size=(120, 2))
    gaze[40:50] = mark
    recording = read("t_s,x,y", TIMES, gaze, origin="centre")
    assert np.flatnonzero(~recording.valid).tolist() == list(range(40, 50))
    assert read("t_s,x,y", TIMES, PIXELS - PIXELS[0], origin="centre").valid.all()


@pytest.mark.parametrize("line", ["1,{},700,1", "11,{},700,1"])
def test_a_torn_row_is_no_place_and_no_other_person(read, line):
    def edit(rows):
        return [*rows[:50], line.format(TIMES[50]), *rows[51:]]

    ones = np.ones(120)
    recording = read("subject,t_s,x,y,valid", ones, TIMES, PIXELS, ones, edit=edit)
    assert recording.points[recording.valid] == pytest.approx(np.delete(POINTS, 50, axis=0))


@pytest.mark.parametrize("twice", [np.arange(120).repeat(2), np.r_[:60, 55:120]])
def test_a_sample_logged_again_counts_once(read, twice):
    assert read("t_s,x,y", TIMES[twice], noise(120)[twice]).times == pytest.approx(TIMES)


@pytest.mark.parametrize("trial", ["trial", "other"])
def test_time_that_restarts_gives_trials_with_no_saccade_between(read, trial):
    recording = read(f"{trial},t_s,x,y", np.arange(120) // 30 + 1, TIMES % 0.5, PIXELS)
    assert recording.times == pytest.approx(TIMES)
    assert [each.name for each in recording.trials] == list("1234")
    assert [each.end for each in recording.trials] == pytest.approx([0.5, 1, 1.5, 2])
    assert find_events(recording)["kind"].to_list() == ["fixation"] * 4


@pytest.mark.parametrize("order", [np.r_[:80, 40:80], np.arange(120)[::-1], np.arange(120) % 6])
def test_other_disorder_is_refused(read, order):
    with pytest.raises(InputError, match=r"order|sort"):
        read("t_s,x,y", TIMES[order], PIXELS)


@pytest.mark.parametrize("row", [0, 1, 70, 119, 120])
@pytest.mark.parametrize(
    "line",
    [
        *("t_s,x,y", "Session End", "# saved 1,5 s later, by hand, twice, at 0.5", "{},picture 2"),
        *("1", "10{},3", "{},20,3{},200,240", "{},200.1.5,240"),
    ],
)
def test_a_stray_line_costs_no_sample(read, row, line):
    times = 50 + TIMES
    line = line.replace("{}", str(50 + (row - 0.5) / 60))
    recording = read("t_s,x,y", times, PIXELS, edit=lambda rows: [*rows[:row], line, *rows[row:]])
    assert recording.times[recording.valid] == pytest.approx(times)
    assert recording.points[recording.valid] == pytest.approx(POINTS)
    assert recording.rate_hz == pytest.approx(60, rel=0.01)


def test_a_row_of_totals_is_no_sample_and_no_trial(read):
    columns = np.column_stack([np.arange(120) // 60, TIMES, PIXELS])
    recording = read("trial,t_s,x,y", np.vstack([columns, columns.sum(axis=0)]))
    assert (len(recording.times), len(recording.trials)) == (120, 2)


def test_names_are_equal_however_they_were_typed():
    assert name_key("Rec\N{NO-BREAK SPACE}Zoe\N{COMBINING DIAERESIS}.tsv") == name_key("rec zoë")
    assert name_key("P1.2.csv") != name_key("P1.3.csv")


def test_live_and_offline_eyes_combine_alike():
    random = np.random.default_rng(0)
    eyes = random.normal(size=(2, 600, 2))
    eyes[random.random((2, 60)).repeat(10, axis=1) < 0.3] = np.nan
    combiner = EyeCombiner()
    samples = (
        [None if np.isnan(eye[0]) else list(eye) for eye in both]
        for both in zip(*eyes, strict=True)
    )
    live = [combiner.add(*sample) or [np.nan] * 2 for sample in samples]
    np.testing.assert_allclose(live, combine_eyes(*eyes))


def test_a_sample_out_of_order_is_lost(read):
    recording = read("t_s,x,y", TIMES[[0, 1, 3, 2, 4, 5]], PIXELS[:6])
    assert recording.valid.tolist() == [1, 1, 1, 0, 1, 1]
    assert (np.diff(recording.times) >= 0).all()


@given(st.sampled_from([60, 120, 300, 600, 750, 1200]), st.floats(0, 1e5), st.floats(0.2, 3))
def test_rounding_to_milliseconds_is_undone(rate, start, pause):
    exact = start + np.arange(2000) / rate + pause * (np.arange(2000) > 900)
    assert (
        np.abs(np.diff(unround(exact.round(3))) - np.diff(exact))[np.arange(1999) != 900].max()
        < 5e-5
    )


def test_ninety_hertz_in_hundredths_is_not_a_hundred_with_rows_missing(read):
    stamps = (np.arange(450) / 90).round(2)
    assert read("t_s,x,y", stamps, noise(450)).rate_hz == pytest.approx(90, abs=0.3)


def test_exact_stamps_are_left_alone():
    random = np.random.default_rng(0)
    with_missing_rows = np.flatnonzero(random.random(2000) > 0.02) / 1000
    for times in (with_missing_rows, np.cumsum(random.uniform(0.003, 0.004, 500))):
        assert np.array_equal(unround(times), times)
