import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gazegraph.errors import InputError
from gazegraph.saccades import cleaning
from gazegraph.saccades.events import METHODS, EventDetector, detect_events
from gazegraph.sim.tobii_viewer import USUAL_SCREEN, Viewer

TIMES = np.arange(1000) / 500


def jump(at, size, seconds=0.04):
    return size * (1 - np.cos(np.pi * ((TIMES - at) / seconds).clip(0, 1))) / 2


def signal(azimuth=0.0, elevation=0.0):
    noise = np.random.default_rng(0).normal(0, 0.01, (len(TIMES), 2))
    return noise + np.column_stack([azimuth + 0 * TIMES, elevation + 0 * TIMES])


def kinds(degrees, method="default", times=TIMES):
    return " ".join(event.kind for event in detect_events(times, degrees, method))


@pytest.mark.parametrize("method", METHODS)
def test_a_saccade_has_its_times_size_and_speed(method):
    _, saccade, _ = detect_events(TIMES, signal(jump(1, 10)), method)
    assert saccade.times[[0, -1]] == pytest.approx([1, 1.04], abs=0.0045)
    assert saccade.times[0] == TIMES[saccade.first]
    assert saccade.amplitude == pytest.approx(10, abs=0.35)
    assert saccade.peak_speed == pytest.approx(10 * np.pi / 0.08, rel=0.05)


def test_the_paper_needs_100_degrees_a_second():
    slow = signal(jump(1, 2))
    assert (kinds(slow, "paper"), kinds(slow)) == ("fixation", "fixation saccade fixation")


def test_an_oscillation_is_no_second_saccade():
    wobbling = signal(jump(1, 10) + jump(1.04, -1.5, 0.016) + jump(1.056, 0.6, 0.016))
    assert kinds(wobbling) == "fixation saccade pso fixation"


def test_the_lids_swings_belong_to_the_blink():
    blinking = signal(elevation=jump(0.96, 12) - jump(1.12, 12, 0.06))
    blinking[500:560] = np.nan
    assert kinds(blinking) == "fixation blink fixation"
    assert "saccade" in kinds(blinking, "paper")


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("lost", "expected"),
    [(24, "fixation"), (25, "fixation blink fixation"), (600, "fixation lost fixation")],
)
def test_gaps_under_50_ms_are_filled(method, lost, expected):
    degrees = signal()
    degrees[200 : 200 + lost] = np.nan
    assert kinds(degrees, method) == expected


@pytest.mark.parametrize("method", METHODS)
def test_jitter_and_pursuit_are_no_saccades(method):
    degrees = signal(15 * TIMES)
    degrees[300:400:5, 1] += 1
    assert kinds(degrees, method) == {"default": "pursuit", "paper": "fixation"}[method]


def test_a_pursuit_is_parted_from_the_fixations_round_it():
    times = np.arange(1200) / 300
    azimuth = np.interp(times, [1.5, 2.5], [0, 8])
    before, pursuit, after = detect_events(times, np.column_stack([azimuth, 0 * times]))
    assert (before.kind, pursuit.kind, after.kind) == ("fixation", "pursuit", "fixation")
    assert pursuit.times[[0, -1]] == pytest.approx([1.5, 2.5], abs=0.1)


@pytest.mark.parametrize("rate", [30, 50, 60])
@pytest.mark.parametrize("size", [1, 8])
def test_a_saccade_between_two_samples_has_its_amplitude(rate, size):
    steps = np.arange(8 * rate) // (rate // 2)
    degrees = np.random.default_rng(0).normal(0, 0.05, (len(steps), 2))
    degrees[:, 0] += size * (steps % 4 - 2)
    degrees[rate // 4, 1] = 10
    events = detect_events(np.arange(len(steps)) / rate, degrees)
    assert [event.kind for event in events] == ["fixation", "saccade"] * 15 + ["fixation"]
    sizes = size * np.abs(np.diff(np.arange(16) % 4))
    assert [event.amplitude for event in events[1::2]] == pytest.approx(sizes, abs=0.3)


def test_a_stray_first_sample_hides_no_saccade():
    degrees = signal(jump(0.18, 16, 0.06))
    degrees[0], degrees[1:45] = 4, np.nan
    (saccade,) = (event for event in detect_events(TIMES, degrees) if event.kind == "saccade")
    assert saccade.amplitude == pytest.approx(16, abs=0.2)


@pytest.mark.parametrize(
    "azimuth",
    [jump(1, 4, 0.25), jump(1, 5, 0.01) - jump(1.03, 5, 0.01), jump(1.97, 5, 0.1), 1.8 * TIMES],
    ids=["slow shift", "excursion", "leaving", "drift"],
)
def test_no_fixation_is_wide(azimuth):
    fixations = [e for e in detect_events(TIMES, signal(azimuth)) if e.kind == "fixation"]
    assert all(np.ptp(event.degrees[:, 0]) < 2 for event in fixations)


@pytest.mark.parametrize(
    ("times", "degrees", "complaint"),
    [
        (1000 * TIMES, signal(jump(1, 10)), "not milliseconds"),
        (TIMES, signal(jump(1, 10)) * 40 + (960, 540), "not pixels"),
        (TIMES, signal(jump(1, 10)) / 45 + 0.5, "not fractions"),
        (TIMES, signal().T, "shape"),
        (["noon"], [[0, 0]], "numbers"),
    ],
)
def test_wrong_units_are_refused(times, degrees, complaint):
    with pytest.raises(InputError, match=complaint):
        detect_events(list(times), list(degrees))


@pytest.mark.parametrize("rate", [120, 300, 1200])
def test_heavy_vertical_noise_hides_no_small_sideways_saccade_and_makes_none(rate):
    times = np.arange(20 * rate) / rate
    degrees = np.random.default_rng(0).normal(0, (0.05, 0.4), (len(times), 2))
    degrees[:, 0] += np.interp(times, [10, 10.025], [0, 2])
    assert kinds(degrees, times=times).count("saccade") == 1


def test_a_shift_hidden_in_a_gap_parts_fixations_but_is_no_saccade():
    degrees = signal(jump(1, 8))
    degrees[499:521] = np.nan
    assert kinds(degrees) == "fixation fixation"


@pytest.mark.parametrize("step", [-5, 0.5, np.nan])
def test_no_event_spans_a_break_in_time(step):
    times = TIMES.copy()
    times[slice(500, 501 if np.isnan(step) else None)] += step
    assert kinds(signal(10.0 * (TIMES >= 1)), times=times) == "fixation fixation"


@pytest.mark.parametrize("rate", [60, 120, 300, 600, 1200])
def test_simulated_saccades_and_blinks_are_found_with_uneven_stamps(rate):
    random, viewer = np.random.default_rng(rate), Viewer(seed=rate)
    times = (np.arange(30 * rate) + random.uniform(0, 0.4, 30 * rate)) / rate
    times = times[random.random(len(times)) > 0.02]
    measured = viewer.take(times)
    events = detect_events(times, USUAL_SCREEN.to_degrees(measured.points.mean(axis=0)))
    middles = [event.times.mean() for event in events if event.kind == "saccade"]
    hits = [sum(k.onset < m < k.landing for m in middles) for k in viewer.scanpath.looks[1:-1]]
    assert np.mean(np.equal(hits, 1)) > 0.96
    assert len(middles) <= sum(hits) + 2
    blinks = sum(event.kind == "blink" for event in events)
    assert blinks == pytest.approx(len(cleaning.runs(measured.closed)[0]), abs=1)


@settings(max_examples=25)
@given(st.sampled_from(list(METHODS)), st.sampled_from([30, 60, 300, 1200]), st.integers(0, 999))
def test_chunking_changes_nothing(method, rate, seed):
    random = np.random.default_rng(seed)
    times = np.arange(7 * rate) / rate
    degrees = USUAL_SCREEN.to_degrees(Viewer(seed=seed).take(times).points[0])
    degrees += random.normal(size=degrees.shape) * random.exponential(0.15, 7).repeat(rate)[:, None]
    for start in random.integers(len(times), size=12):
        degrees[start : start + int(random.exponential(0.05) * rate), start % 2] = np.inf
    times[random.integers(len(times)) :] += random.choice([0, -3, -1 / rate, 0.07, 9])
    cuts = np.sort(random.integers(len(times), size=random.integers(1, 200)))

    detector, pieces = EventDetector(method), []
    for piece in zip(np.split(times, cuts), np.split(degrees, cuts), strict=True):
        pieces += detector.feed(*piece)
    for one, other in zip(
        pieces + detector.finish(), detect_events(times, degrees, method), strict=True
    ):
        assert (one.kind, one.first) == (other.kind, other.first)
        for name in ("times", "degrees", "speeds"):
            np.testing.assert_array_equal(getattr(one, name), getattr(other, name))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("count", [0, 1, 3, 200])
@pytest.mark.parametrize("step", [0, 0.01])
@pytest.mark.parametrize("value", [1.0, np.nan])
def test_degenerate_streams_give_no_saccade(method, count, step, value):
    assert "saccade" not in kinds(np.full((count, 2), value), method, np.arange(count) * step)


def test_an_endless_loss_takes_no_more_memory():
    detector, sizes = EventDetector(), []
    tracemalloc.start()
    for minute in range(12):
        detector.feed(60 * minute + np.arange(6000) / 100, np.full((6000, 2), np.nan))
        sizes.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert sizes[-1] < 1.2 * sizes[3]


def test_the_low_pass_halves_the_power_at_its_cutoff():
    wave = np.sin(2 * np.pi * 50 * TIMES)[:, None].repeat(2, axis=1)
    assert cleaning.low_pass(wave, 50 / 500)[50:-50].var() == pytest.approx(0.25, rel=0.02)


@pytest.mark.parametrize("lost", [0, 2])
@pytest.mark.parametrize("way", [1, -1])
def test_stray_samples_at_an_edge_make_no_saccade(lost, way):
    times = np.arange(300) / 300
    degrees = np.column_stack([np.interp(times, [0.5, 0.55], [-8, 8]), 0 * times])
    degrees[:3], degrees[3 : 3 + lost] = (4, 5), np.nan
    saccades = [e for e in detect_events(times, degrees[::way]) if e.kind == "saccade"]
    assert [round(each.amplitude) for each in saccades] == [16]


def test_noisy_fixations_end_near_where_they_start():
    random = np.random.default_rng(0)
    degrees = random.normal(0, 0.9, (9000, 2))
    degrees[np.arange(9000) % 90 > 60] = np.nan
    fixations = [e for e in detect_events(np.arange(9000) / 300, degrees) if e.kind == "fixation"]
    assert sum(len(each.times) for each in fixations) > 5000
    assert max(each.amplitude for each in fixations) < 3
