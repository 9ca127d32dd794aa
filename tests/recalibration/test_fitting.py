"""The default fit, on fields whose truth is known."""

from itertools import product

import numpy as np
import pytest
from scipy.stats import multivariate_normal

from gazegraph.recalibration import anchoring
from gazegraph.recalibration.distortion import Mixture, basis, lattice, to_field, to_warp
from gazegraph.recalibration.evidence import Claim, HeadWatch, Match, Matcher
from gazegraph.recalibration.fitting import Change, Fitter
from gazegraph.recalibration.steps import finish
from gazegraph.recalibration.straightness import measure_bend

SIZE = np.array([46.0, 26.0])
PLACES = 0.05 + 0.9 * lattice(10)


def sound(points):
    return points


def shifted(points):
    return points + (1.5, -1) / SIZE + 0.04 * (points - 0.5)


def cubic(points):
    return points + basis(points)[..., [7, 8]] * (0.5, -0.5) / SIZE


def barrel(points):
    outwards = (points - 0.5) * SIZE
    return points + 2e-4 * outwards * np.square(outwards).sum(-1, keepdims=True) / SIZE


def calibrated_barrel(points):
    affine = to_field((barrel(PLACES) - PLACES) * SIZE, PLACES).reshape(2, 10)[:, :3]
    return barrel(points) - basis(points)[..., :3] @ affine.T / SIZE


def bends(tracker, habit=0.02, count=250, rate=300):
    """Saccades that curve by direction and by chance."""
    random, progress = np.random.default_rng(0), np.linspace(0, 1, 15)[:, None]
    found = []
    for time, (start, end) in enumerate(random.uniform(0.05, 0.95, (count, 2, 2))):
        x, y = (end - start) * SIZE
        curve = habit * np.cos(np.arctan2(y, x)) + random.normal(0, 0.015)
        swerve = 4 * progress * (1 - progress) * curve * (-y, x) + random.normal(0, 0.05, (15, 2))
        path = start + progress * (end - start) + swerve / SIZE
        found.append(measure_bend(time / 4 + np.arange(15) / rate, tracker(path), SIZE))
    return list(filter(None, found))


def matches(tracker, count, seed=0, start=0, wrong=0.3):
    random = np.random.default_rng(seed)
    truth = random.uniform(0.05, 0.95, (count, 2))
    believed = truth + random.normal(0, 0.4, truth.shape) / SIZE
    believed = np.where(random.random((count, 1)) < wrong, random.random(truth.shape), believed)
    times = start + 3.0 * np.arange(count)
    return [Match(*row) for row in zip(times, times + 0.2, tracker(truth), believed, strict=True)]


def errors(tracker, bends=(), matches=(), inherited=None):
    """Return the mean degrees of error before and after."""
    warp = finish(Fitter(SIZE, inherited).fit(bends, matches, 30)).warp
    raw = tracker(PLACES)
    return [
        np.hypot(*((p - PLACES) * SIZE).T).mean() for p in (raw, warp.apply(raw) if warp else raw)
    ]


def test_saccades_alone_straighten_a_cubic_field():
    before, after = errors(cubic, bends(cubic))
    assert after < 0.5 * before


@pytest.mark.parametrize("tracker", [sound, shifted, barrel, calibrated_barrel])
def test_saccades_alone_do_no_harm_where_they_cannot_tell(tracker):
    before, after = errors(tracker, bends(tracker))
    assert after < before + 0.06


@pytest.mark.parametrize("tracker", [shifted, barrel])
def test_anchors_correct_what_saccades_cannot_show_though_some_are_wrong(tracker):
    before, after = errors(tracker, bends(tracker), matches(tracker, 30))
    assert after < 0.45 * before


@pytest.mark.parametrize(("count", "wrong"), [(1, 0), (3, 1), (20, 0.3), (40, 1)])
def test_few_or_wrong_anchors_leave_a_sound_tracker_alone(count, wrong):
    for seed in range(4):
        assert errors(sound, (), matches(sound, count, seed, wrong=wrong))[1] < 0.1


def test_the_saccades_of_a_slow_tracker_are_no_evidence():
    assert bends(cubic, rate=60) == []


def test_bends_that_a_real_tracker_could_fake_change_nothing():
    def faint(points):
        return points + (cubic(points) - points) / 2

    before, after = errors(faint, bends(faint))
    assert after == before


def at_a_cross(tracker, rests, count=40, place=(0.5, 0.5)):
    """Anchors at one place, for a person who looks `rests` degrees below it, in turn."""
    truth = place + np.random.default_rng(0).normal(0, 0.2, (count, 2)) / SIZE
    truth[:, 1] += np.resize(rests, count) / SIZE[1]
    return [Match(3 * n, 3 * n + 1, p, np.array(place)) for n, p in enumerate(tracker(truth))]


@pytest.mark.parametrize("rests", [(4, 0, 4, 0, 4), (4,), (3, 3, 0), (8,)])
def test_a_person_who_rests_beside_the_only_anchor_does_not_move_the_field(rests):
    assert errors(sound, (), at_a_cross(sound, rests))[1] < 0.1


def test_anchors_at_four_fixed_places_remove_a_drift():
    def drifted(points):
        return points + (0, 1.2) / SIZE

    crosses = [at_a_cross(drifted, (0,), 10, place) for place in lattice(2)]
    before, after = errors(drifted, (), [m for turn in zip(*crosses, strict=True) for m in turn])
    assert after < 0.5 * before


def test_a_warp_states_a_doubt_that_covers_what_it_leaves():
    warp = finish(Fitter(SIZE).fit([], matches(barrel, 20), 30)).warp
    left = np.hypot(*((warp.apply(barrel(PLACES)) - PLACES) * SIZE).T)
    assert np.quantile(left, 0.85) < warp.doubt_deg < 2.5


def test_a_change_of_field_is_found_where_it_happened():
    evidence = matches(shifted, 30) + matches(sound, 12, seed=1, start=100)
    change = finish(Fitter(SIZE).fit([], evidence, 140))
    assert isinstance(change, Change)
    assert 75 < change.after < 100 <= change.before < 110


def test_an_inherited_warp_stands_until_anchors_speak_against_it():
    raw = shifted(PLACES)
    warp = to_warp(to_field((PLACES - raw) * SIZE, raw), SIZE)
    assert errors(shifted, bends(shifted), matches(shifted, 10), warp)[1] < 0.05
    assert errors(sound, (), (), warp)[1] > 1.5
    assert errors(sound, (), matches(sound, 20), warp)[1] < 0.4


def test_the_filter_gives_the_sum_over_all_verdicts(monkeypatch):
    monkeypatch.setattr(anchoring, "_SCATTERS", {0.5: 1.0})
    monkeypatch.setattr(anchoring, "_LOCAL_DEGREES", 0)
    monkeypatch.setattr(anchoring, "_DRIFT_DEGREES_PER_ROOT_SECOND", 0)
    monkeypatch.setattr(anchoring, "_stray_density", lambda misses, size: 0.01)
    seen = matches(shifted, 4, wrong=0)
    total = 0
    for verdicts in product([False, True], repeat=4):
        right = [s for s, verdict in zip(seen, verdicts, strict=True) if verdict]
        chance = np.prod(6 + np.arange(len(right))) * np.prod(2 + np.arange(4 - len(right)))
        chance *= 0.01 ** (4 - len(right)) / np.prod(8 + np.arange(4))
        if right:
            terms = basis(np.array([s.reported for s in right]))
            normal = multivariate_normal(cov=0.2 * terms @ terms.T + 0.25 * np.eye(len(right)))
            misses = np.array([s.believed - s.reported for s in right]) * SIZE
            chance *= normal.pdf(misses[:, 0]) * normal.pdf(misses[:, 1])
        total += chance
    belief = Mixture(np.ones(1), np.zeros((1, 20)), 0.2 * np.eye(20)[None])
    _, evidence = finish(anchoring.weigh_matches(belief, seen, SIZE, 0))
    assert evidence[-1] == pytest.approx(np.log(total))


def test_only_a_steady_look_counts_and_only_once():
    times, matcher = np.arange(400) / 100, Matcher(SIZE)
    points = np.full((400, 2), 0.3)
    points[100:200] = np.nan
    points[200:300, 0] = np.linspace(0, 1, 100)
    looks = [(0.1, 0.3), (0.3, 0.5), (1.2, 1.8), (2.2, 2.9), (3.5, 3.5)]
    seen = [matcher.match(Claim(*span, 0.5, 0.5), times, points) for span in looks]
    assert [s and s.reported.tolist() for s in seen] == [[0.3, 0.3], None, None, None, [0.3, 0.3]]


def test_the_head_watch_passes_over_glitches_and_notices_a_slow_move():
    watch, still = HeadWatch(0.025), np.tile([0, 0, 0.6], (20, 1))
    glitch = np.vstack([still, [[0, 0, 0.9], [np.nan] * 3]])
    chunks = [still, glitch, still * np.nan, still + 0.01, still + 0.02, still + 0.02]
    assert [watch.has_moved(chunk) for chunk in chunks] == [False] * 4 + [True, False]
