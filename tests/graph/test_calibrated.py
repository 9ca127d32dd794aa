import pytest

from gazegraph.files.storage import check_format, stamp_format
from gazegraph.graph import topics
from gazegraph.graph.calibrated import CalibratedStage
from gazegraph.graph.parameters import Parameters
from gazegraph.graph.pipeline import Pipeline
from gazegraph.messages.base import Header
from gazegraph.messages.services import FileRequest
from gazegraph.messages.study import Session

DOCUMENT = stamp_format("example", 1, {"kappa": 5})


class Holder(CalibratedStage):
    kept = topics.PROFILE
    document = None

    def calibration(self):
        return self.document

    def adopt(self, document, source):
        if document:
            check_format(document, "example", 1, source)
        self.document = document


@pytest.fixture
def holder():
    stage = Holder(Parameters())
    stage.document = DOCUMENT
    return stage


def test_only_a_new_session_forgets_the_person(holder):
    pipeline = Pipeline([holder])
    announced = pipeline.collect(topics.PROFILE)
    with pipeline:
        pipeline.send(topics.SESSION, Session(Header(), recording=True))
        assert holder.document == DOCUMENT
        pipeline.send(topics.SESSION, Session(Header(), id="first"))
        assert holder.document is None
        holder.document = DOCUMENT
        holder.announce("solve")

    restarted = Holder(Parameters())
    restarted.restore(announced[-1])
    Pipeline([restarted]).send(topics.SESSION, Session(Header(), id="first"))
    assert restarted.document == DOCUMENT
    assert [message.reason for message in announced] == ["start", "session", "solve"]


def test_save_and_load(holder, tmp_path):
    request = FileRequest(str(tmp_path / "new" / "profile.yaml"))
    assert holder.endpoints["save"].call(request).success
    other = Holder(Parameters())
    assert other.endpoints["load"].call(request).success
    assert other.document == DOCUMENT


@pytest.mark.parametrize("content", ["notes: mine\n", "just text", "format: [", "a: 1\na: 2"])
@pytest.mark.parametrize("service", ["save", "load"])
def test_a_foreign_file_is_neither_replaced_nor_loaded(holder, tmp_path, service, content):
    path = tmp_path / "other.yaml"
    path.write_text(content)
    answer = holder.endpoints[service].call(FileRequest(str(path)))
    assert not answer.success
    assert str(path) in answer.message
    assert (path.read_text(), holder.document) == (content, DOCUMENT)


def test_a_later_format_asks_for_an_upgrade(holder, tmp_path):
    path = tmp_path / "later.yaml"
    path.write_text("format: gazegraph/example\nversion: 2\n")
    assert "upgrade gazegraph" in holder.endpoints["load"].call(FileRequest(str(path))).message


def test_save_replaces_the_same_participants_file_alone(holder, tmp_path):
    request, pipeline = FileRequest(str(tmp_path / "p01.yaml")), Pipeline([holder])

    def save(participant, session):
        pipeline.send(topics.SESSION, Session(Header(), session, participant))
        holder.document = DOCUMENT | {"kappa": session}
        return holder.endpoints["save"].call(request).message

    assert save("P01", "a").startswith("saved")
    assert save("P01", "b").startswith("saved")
    assert "holds the calibration of P01" in save("P02", "c")
    assert "was saved for P01" in holder.endpoints["load"].call(request).message
    assert holder.document == DOCUMENT | {"kappa": "b"}
