import os
import subprocess
import sys
from pathlib import Path

import pytest
from support.jobs import shout

from gazegraph.errors import GazegraphError
from gazegraph.files.folders import distinct_names, find_files
from gazegraph.files.spread import Job, spread
from gazegraph.paths import cache_directory


@pytest.fixture
def jobs_of(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))

    def make(*words):
        for number, word in enumerate(words):
            (tmp_path / f"{number}.txt").write_text(word)
        names = map(str, range(len(words)))
        return [Job(name, tmp_path / f"{name}.txt", tmp_path / f"{name}.out") for name in names]

    return make


def tries(jobs):
    return [len(job.source.with_suffix(".tries").read_text()) for job in jobs]


def test_one_bad_file_is_named_and_the_rest_are_done(jobs_of):
    jobs = jobs_of("a", "bad", "c")
    outcomes = list(spread(shout, jobs, 1))
    assert [outcome.job for outcome in outcomes] == jobs
    assert [bool(outcome.error) for outcome in outcomes] == [False, True, False]
    assert list((cache_directory() / "unfinished").iterdir()) == []


def test_an_unforeseen_failure_costs_only_its_own_file(jobs_of):
    jobs = jobs_of("a", "b")
    jobs[0].source.write_bytes(b"\xff")
    failed, done = spread(shout, jobs, 1)
    assert "0.txt failed with UnicodeDecodeError" in str(failed.error)
    assert done.value


def test_an_interrupted_run_does_again_only_what_is_undone_or_changed(jobs_of):
    jobs = jobs_of("a", "b", "c", "d")
    run = spread(shout, jobs, 1)
    for _ in range(3):
        next(run)
    run.close()
    jobs[1].source.write_text("changed")
    jobs[2].result.unlink()
    assert all(outcome.value for outcome in spread(shout, jobs, 1))
    assert tries(jobs) == [1, 2, 2, 1]
    assert [job.result.read_text() for job in jobs] == ["A", "CHANGED", "C", "D"]


def test_a_lost_worker_loses_no_result(jobs_of):
    jobs = jobs_of("a", "unlucky", "c", "deadly", "e")
    outcomes = list(spread(shout, jobs, 2))
    assert [bool(outcome.error) for outcome in outcomes] == [False, False, False, True, False]
    assert "killed its worker" in str(outcomes[3].error)
    assert os.getpid() not in [outcome.value for outcome in outcomes]


ON_A_CLUSTER = """
import sys
from pathlib import Path
from distributed import LocalCluster
from support.jobs import shout
from gazegraph.files.spread import Job, spread

if __name__ == "__main__":
    jobs = [Job(path, Path(path), Path(path).with_suffix(".out")) for path in sys.argv[1:]]
    options = dict(host="127.0.0.1", dashboard_address=None, threads_per_worker=1)
    with LocalCluster(n_workers=2, **options) as cluster:
        workers = cluster.scheduler_address
        print(*(bool(outcome.error) for outcome in spread(shout, jobs, workers)))
"""


def test_a_cluster_on_loopback_that_loses_a_worker_gives_every_result(jobs_of, tmp_path):
    jobs = jobs_of("a", "unlucky", "bad", "d")
    (script := tmp_path / "cluster.py").write_text(ON_A_CLUSTER)
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[1])}
    command = [sys.executable, script, *(job.source for job in jobs)]
    printed = subprocess.check_output(command, env=environment, text=True)
    assert printed.split() == ["False", "False", "True", "False"]
    assert jobs[1].result.read_text() == "UNLUCKY"


def test_a_mistyped_cluster_is_refused(jobs_of):
    with pytest.raises(GazegraphError, match="no Dask scheduler answers"):
        list(spread(shout, jobs_of("a"), "nonsense://127.0.0.1"))


def test_folders_give_their_files_in_natural_order_under_distinct_names(tmp_path):
    for name in ("P10/a.mp4", "P2/a.mp4", "P2/a.avi", "P2/._a.mp4", ".trash/a.mp4", "P2/a.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    files = find_files([tmp_path, tmp_path / "P2"], lambda path: path.suffix == ".mp4", "")
    assert distinct_names(files) == ["P2_a", "P10_a"]
    assert distinct_names([tmp_path / "P2/a.mp4", tmp_path / "P2/a.avi"]) == ["a_mp4", "a_avi"]
