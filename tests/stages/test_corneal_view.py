"""The node that shows what the person sees."""

from functools import cache

import numpy as np
import pytest
from support.eyes import cropped

from gazegraph.arrays import angle_between
from gazegraph.graph import topics
from gazegraph.graph.pipeline import Pipeline
from gazegraph.messages.base import SECOND, Header, Status
from gazegraph.messages.codec import deserialize, serialize
from gazegraph.messages.cornea import CorneaFaces
from gazegraph.messages.face import EyeImage
from gazegraph.messages.gaze import Gaze
from gazegraph.messages.images import to_pixels
from gazegraph.messages.study import Session
from gazegraph.sim.stills import eye_still
from gazegraph.stages import corneal_view
from gazegraph.stages.corneal_view import CornealView, Parameters


def started(**parameters):
    pipeline = Pipeline([CornealView(Parameters(**parameters))])
    return pipeline, pipeline.collect(topics.CORNEA_FACES)


rendered = cache(eye_still)


def show(pipeline, seconds, target="partner_face", **look):
    still, header = rendered(target, **look), Header(round(seconds * SECOND), "wide")
    crop = cropped(still, header)
    eye = still.truth
    pipeline.send(topics.EYE_IMAGE, EyeImage(header, Status.VALID, [crop]))
    pipeline.send(topics.GAZE, Gaze(header, Status.VALID, eye.origin, eye.direction, eyes=[eye]))


@pytest.mark.parametrize("projection", ["perspective", "panorama"])
@pytest.mark.parametrize("target", ["partner_face", "ball", "blocks", "robot_eyes"])
def test_the_partner_is_found_and_only_a_look_at_them_counts(projection, target):
    pipeline, results = started(projection=projection, camera_pitch_deg=20)
    views = pipeline.collect(topics.CORNEA_VIEW)
    show(pipeline, 1, target)
    (result,), (view,) = results, views
    (face,) = result.faces
    assert face.looked_at == (target == "partner_face")
    partner = np.array(eye_still().truth.direction)
    assert np.degrees(angle_between(np.array(face.direction), partner)) < 2.5
    assert (view.header, view.width) == (result.header, result.view.width)
    blue, _, red = np.median(to_pixels(view, face.box), axis=(0, 1))
    assert red > blue + 30 > 90  # skin
    assert deserialize(serialize(result), CorneaFaces) == result


def test_work_is_limited_to_the_rates_even_when_time_jumps_back(monkeypatch):
    searches = []
    monkeypatch.setattr(corneal_view, "find_faces", lambda *_: searches.append(1) or [])
    pipeline, results = started()
    pipeline.collect(topics.CORNEA_VIEW)
    for frame in [*range(300, 330), 329, *range(30)]:
        show(pipeline, frame / 30)
    assert (len(results), len(searches)) == (20, 4)


def test_faces_that_stay_are_sought_less_often_while_nobody_watches_the_view(monkeypatch):
    searches = []
    monkeypatch.setattr(corneal_view, "find_faces", lambda *_: searches.append(1) or [])
    pipeline, _ = started()
    for frame in range(14):
        show(pipeline, frame / 2)
    assert len(searches) == 4


def test_nothing_is_unwarped_unwatched(monkeypatch):
    monkeypatch.setattr(corneal_view, "Reflection", lambda *_: pytest.fail("it was unwarped"))
    pipeline = Pipeline([stage := CornealView(Parameters())])
    show(pipeline, 1)
    assert not any(inlet.when() for inlet in stage.inlets if inlet.required)


def test_an_invalid_gaze_gives_its_status_and_no_face():
    pipeline, results = started()
    show(pipeline, 1)
    header = Header(2 * SECOND)
    pipeline.send(topics.GAZE, Gaze(header, Status.BLINK))
    pipeline.send(topics.EYE_IMAGE, EyeImage(header, Status.VALID))
    assert (results[-1].status, results[-1].faces) == (Status.BLINK, [])


def test_faces_are_held_between_searches_but_not_into_the_next_session():
    pipeline, results = started()
    show(pipeline, 1.0)
    show(pipeline, 1.1, blur=9)
    pipeline.send(topics.SESSION, Session(Header(), "next"))
    show(pipeline, 1.2, blur=9)
    assert [len(result.faces) for result in results] == [1, 1, 0]
