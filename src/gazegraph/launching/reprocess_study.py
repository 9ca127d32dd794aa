"""Many bags computed again, each into a bag of its own."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import cv2

from gazegraph.errors import InputError
from gazegraph.files.folders import distinct_names
from gazegraph.files.spread import Job, Outcome, Workers, spread
from gazegraph.launching.changes import Changes, participant
from gazegraph.launching.reprocess import reprocess
from gazegraph.recordings.bag_files import find_bags
from gazegraph.recordings.bag_reader import Bag, NoDataError

Opener = Callable[[Path], Bag]
_BYTES_WORTH_A_PROCESS = 2**20


def reprocess_study(
    paths: Sequence[Path],
    out: Path,
    changes: Changes,
    opener: Opener = Bag,
    workers: Workers | None = None,
) -> Iterator[Outcome[str]]:
    """Reprocess the bags at and below `paths` into `out`, or into folders there if several."""
    bags = find_bags(paths)
    if len(bags) == 1:
        return spread(_Reprocess(changes, opener, True), [Job(out.name, bags[0], out)], workers)
    people = set()
    for path in bags:
        with suppress(InputError), opener(path) as bag:  # its own job will say what is wrong
            people.add(participant(bag) or path)
    work = _Reprocess(replace(changes, several_people=len(people) > 1), opener, False)
    jobs = [
        Job(name, bag, out / name) for name, bag in zip(distinct_names(bags), bags, strict=True)
    ]
    return spread(work, jobs, workers, bytes_worth_a_process=_BYTES_WORTH_A_PROCESS)


@dataclass(frozen=True)
class _Reprocess:
    changes: Changes
    opener: Opener
    alone: bool

    def __call__(self, job: Job) -> str:
        assert job.result
        cv2.setNumThreads(1)  # as in the nodes; the cores are shared out by process
        try:
            with self.opener(job.source) as bag:
                errors = reprocess(bag, job.result, self.changes, self.alone)
        except NoDataError as error:
            if self.alone:
                raise
            return f"passed over: {error}"
        return "\n  ".join([f"wrote {job.result}", *errors])
