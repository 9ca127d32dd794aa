"""Who the subject is, and what is kept of them."""

from dataclasses import replace

import numpy as np
import pytest
from support.portraits import Sitter, Studio

from gazegraph.files.storage import parse_yaml, read_yaml
from gazegraph.graph import topics
from gazegraph.messages.base import Header, Status
from gazegraph.messages.services import SubjectRequest
from gazegraph.messages.study import Session


@pytest.fixture
def child(shared_data):
    return Sitter.number(shared_data, 4, spacing=0.048)


@pytest.fixture
def parent(shared_data):
    return Sitter.number(shared_data, 0, at=(0.03, -0.15, 0.65))


def follows(face, sitter):
    return face.status is Status.VALID and np.allclose(face.left_eye, sitter.eyes[0], atol=0.008)


def select(studio, x, y):
    return studio.tracker.endpoints["select_subject"].call(SubjectRequest(x, y))


def test_losing_the_child_gives_no_face_even_if_the_parent_takes_its_place(child, parent):
    studio = Studio(age="toddler")
    face = studio.wide(child, parent, frames=15)
    assert follows(face, child)
    assert len(face.others) == 1
    del studio.faces[:]
    studio.wide(parent, frames=5)
    studio.wide(replace(parent, at=(0, 0.05, 0.65)), frames=95)
    assert {face.status for face in studio.faces} == {Status.NO_FACE}
    assert "select_subject" in studio.tracker.health.summary()[1]
    assert follows(studio.wide(child.moved(x=0.1), parent, frames=8), child.moved(x=0.1))


def test_a_face_that_slides_in_front_does_not_take_the_track_along(child, parent):
    studio = Studio(age="toddler")
    studio.wide(child, frames=3)
    for x in np.linspace(-0.15, 0.15, 75):
        face = studio.wide(child, replace(parent, at=(x, 0.04, 0.47), spacing=0.046))
        assert face.status is Status.NO_FACE or abs(face.left_eye[0] - child.eyes[0, 0]) < 0.02
    assert follows(studio.wide(child, frames=8), child)


def test_someone_outside_the_narrow_view_is_not_chosen(child, parent):
    studio = Studio()
    assert studio.wide(parent, frames=8).status is Status.NO_FACE
    assert follows(studio.wide(parent, child, frames=8), child)


def test_the_region_chooses(child, parent):
    assert follows(Studio(region=(0, 0, 1, 0.45)).wide(parent, child, frames=3), parent)


def test_the_service_chooses(child, parent):
    studio = Studio()
    assert "no picture" in select(studio, 0.5, 0.5).message
    studio.wide(child, parent, frames=2)
    assert not select(studio, 0.05, 0.9).success
    assert not select(studio, np.nan, 0.5).success
    assert follows(studio.wide(child, parent), child)
    assert select(studio, 0.54, 0.25).success
    assert follows(studio.wide(child, parent), parent)


def test_the_choice_outlives_a_restart_but_not_a_session(child, parent):
    before, after = Studio(), Studio()
    before.wide(child, frames=2)
    after.tracker.restore(before.subjects[-1])
    stranger = replace(parent, at=child.at)
    assert after.wide(stranger, frames=8).status is Status.NO_FACE
    assert follows(after.wide(child, frames=8), child)
    after.pipeline.send(topics.SESSION, Session(Header(), id="next"))
    assert follows(after.wide(stranger, frames=2), stranger)


def test_what_identifies_a_face_is_never_published_and_goes_with_the_session(
    child, tmp_path, monkeypatch
):
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(tmp_path))
    studio = Studio()
    studio.wide(child, frames=2)
    (kept,) = tmp_path.glob("gazegraph/*")
    assert kept.stat().st_mode & 0o077 == 0
    assert "views" in read_yaml(kept)
    published = parse_yaml(studio.subjects[-1].document, "the topic")
    assert set(published) == {"format", "version", "subject", "last_id", "kept_in"}
    studio.pipeline.send(topics.SESSION, Session(Header(), id="next"))
    assert not kept.exists()
    assert studio.wide(child, frames=2).person == 2
    studio.tracker.stop()
    assert not list(tmp_path.glob("gazegraph/*"))
