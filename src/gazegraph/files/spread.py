"""The one way to spread work on files: over this computer's cores, or over a Dask cluster."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Generic, TypeVar

from tqdm import tqdm

from gazegraph.errors import GazegraphError, InputError
from gazegraph.files.checkpoints import Checkpoints, files_of
from gazegraph.files.folders import distinct_names
from gazegraph.files.storage import protect_inputs

T = TypeVar("T")

Workers = int | str
"""A number of processes, or the address of a Dask scheduler whose workers see the same files."""

BYTES_PER_WORKER = 2**30


@dataclass(frozen=True)
class Job:
    """The work on one file or folder, and the `result` that it writes, if any."""

    name: str
    source: Path
    result: Path | None = None


@dataclass(frozen=True)
class Outcome(Generic[T]):
    """What the work gave for a job, or else the `error` that stopped it."""

    job: Job
    value: T | None = None
    error: GazegraphError | None = field(default=None, compare=False)


def table_jobs(sources: Sequence[Path], folder: Path, *other_inputs: Path | None) -> list[Job]:
    """Return a job for each source that writes ``folder/<name>.csv``, which may be no input."""
    named = zip(distinct_names(sources), sources, strict=True)
    jobs = [Job(name, source, folder / f"{name}.csv") for name, source in named]
    inputs = {path.resolve(): path for path in (*sources, *other_inputs) if path}
    for job in jobs:
        assert job.result
        protect_inputs(job.result, [inputs.get(job.result.resolve()), job.source, *other_inputs])
    return jobs


def spread(
    work: Callable[[Job], T],
    jobs: Sequence[Job],
    workers: Workers | None = None,
    *,
    bytes_worth_a_process: int = 0,
    bytes_per_worker: int = BYTES_PER_WORKER,
) -> Iterator[Outcome[T]]:
    """Yield each job's outcome, in the jobs' order. One bad file does not hold up the others.

    A run that was interrupted goes on where it stopped: a job is done again only if `work`, a
    file that it names, or the job's own files have changed. So `work` and its values must pickle.
    A process takes a second to start, so one is used for each `bytes_worth_a_process` of input,
    as far as each can have `bytes_per_worker` of memory.
    """
    if isinstance(workers, int) and workers < 1:
        raise InputError("give 1 or more workers")
    if len(jobs) == 1 and not isinstance(workers, str):
        yield _attempt(work, jobs[0])
        return
    checkpoints: Checkpoints[Outcome[T]] = Checkpoints(
        work, [f"{j.source} {j.result}" for j in jobs]
    )
    done = {job for job in jobs if checkpoints.has(job.name, job.source, job.result)}
    due = [job for job in jobs if job not in done]
    fresh = _run(work, due, workers or _process_count(due, bytes_worth_a_process, bytes_per_worker))
    failed: dict[Job, Outcome[T]] = {}
    with tqdm(total=len(jobs), initial=len(done), unit="file", leave=False, disable=None) as bar:
        for job in jobs:
            while job not in done:
                outcome = next(fresh)
                if outcome.error:
                    failed[outcome.job] = outcome
                else:
                    finished = outcome.job
                    checkpoints.keep(outcome, finished.name, finished.source, finished.result)
                done.add(outcome.job)
                bar.update()
            yield failed.get(job) or checkpoints.take(job.name)
    next(fresh, None)
    checkpoints.clear()


def tell(line: str) -> None:
    """Print a line on stderr, above the progress bar."""
    tqdm.write(line, sys.stderr)


def _attempt(work: Callable[[Job], T], job: Job) -> Outcome[T]:
    try:
        return Outcome(job, work(job))
    except GazegraphError as error:
        return Outcome(job, error=error)
    except OSError as error:
        return Outcome(job, error=GazegraphError(f"{job.source}: {error}"))


def _attempt_among_others(work: Callable[[Job], T], job: Job) -> Outcome[T]:
    try:
        return _attempt(work, job)
    except Exception as error:  # a file that no reader foresaw must not cost a study's results
        problem = f"{job.source} failed with {error!r}; give it alone to see where"
        return Outcome(job, error=GazegraphError(problem))


def _process_count(jobs: Sequence[Job], bytes_worth_a_process: int, bytes_per_worker: int) -> int:
    size = sum(file.stat().st_size for job in jobs for file in files_of(job.source))
    count = min(len(jobs), size // max(bytes_worth_a_process, 1))
    if count > 1:
        import joblib
        import psutil

        room = psutil.virtual_memory().available // bytes_per_worker
        count = min(count, joblib.cpu_count(), room)
    return max(count, 1)


def _run(work: Callable[[Job], T], jobs: Sequence[Job], workers: Workers) -> Iterator[Outcome[T]]:
    """Yield the outcomes as they come. The jobs that a lost worker may have had are done again."""
    if workers == 1:
        yield from (_attempt_among_others(work, job) for job in jobs)
        return
    from joblib import Parallel, delayed, effective_n_jobs

    due, suspects = list(jobs), 0
    with _backend(workers) as lost_worker:
        while due:
            # Alone, a job that kills its worker can be told from its neighbours.
            batch = due[:1] if suspects else list(due)
            parallel = Parallel(batch_size=1, return_as="generator_unordered")
            try:
                for outcome in parallel(delayed(_attempt_among_others)(work, j) for j in batch):
                    due.remove(outcome.job)
                    yield outcome
            except lost_worker:
                if len(batch) == 1:
                    problem = f"{batch[0].source} killed its worker; is memory short?"
                    yield Outcome(due.pop(0), error=GazegraphError(problem))
                else:
                    suspects = effective_n_jobs(None) + 1
            suspects = max(suspects - 1, 0)


@contextmanager
def _backend(workers: Workers) -> Iterator[type[Exception]]:
    """Choose where joblib works, and yield the error that means a lost worker there."""
    from joblib import parallel_config

    if isinstance(workers, int):
        from joblib.externals.loky.process_executor import TerminatedWorkerError

        with parallel_config("loky", n_jobs=workers, inner_max_num_threads=1):
            yield TerminatedWorkerError
        return
    try:
        from distributed import Client, KilledWorker

        client = Client(workers, timeout=10)
    except ImportError:
        raise GazegraphError("a cluster needs Dask: pip install distributed") from None
    except (OSError, ValueError) as error:
        raise GazegraphError(f"no Dask scheduler answers at {workers}: {error}") from None
    with client, parallel_config("dask", n_jobs=-1):
        yield KilledWorker
