"""What is to differ when a bag is computed again."""

import difflib
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from gazegraph.errors import InputError
from gazegraph.files.storage import Document, read_yaml
from gazegraph.graph import topics
from gazegraph.graph.calibrated import OWNER_KEY
from gazegraph.graph.launch_description import read_parameters
from gazegraph.graph.stage import stage_names
from gazegraph.recordings.bag_reader import Bag

_MISSPELT_FROM = 0.75
"""A name this like one of ours is a slip, and not another program's node."""


@dataclass(frozen=True)
class Changes:
    """What differs from the recorded run. `parameters` are by node, and win over `params_file`."""

    parameters: Mapping[str, Document] = field(default_factory=dict)
    params_file: Path | None = None
    rig: str | None = None
    first_node: str | None = None
    several_people: bool = False
    """The same changes go to the bags of more than one person."""

    def parameters_of(self, node: str, namespace: str, known: Collection[str] | None) -> Document:
        full_name = f"/{namespace}/{node}".replace("//", "/")
        values = read_parameters(self.params_file, full_name, known) if self.params_file else {}
        return values | self.parameters.get(node, {})

    def check_node_names(self, namespace: str, recorded: Iterable[str]) -> None:
        """Refuse a parameter file whose entries would silently reach no node."""
        if not self.params_file:
            return
        names = {*stage_names(), *recorded}
        for name in set(_sections(read_yaml(self.params_file))) - names:
            if meant := difflib.get_close_matches(name, names, 1, _MISSPELT_FROM):
                raise InputError(f"{self.params_file}: there is no node {name}; is it {meant[0]}?")
        of_file = Changes(params_file=self.params_file)
        if not any(of_file.parameters_of(name, namespace, None) for name in names):
            raise InputError(f"{self.params_file} sets nothing for any node under /{namespace}")

    def own_file(self, given: str, bag: Bag) -> Path:
        """Return the calibration of a bag's person, from their file or a folder of everyone's."""
        path, person = Path(given).expanduser(), participant(bag)
        if path.is_dir():
            path = path / f"{person or bag.path.resolve().name}.yaml"
        elif self.several_people:
            raise InputError(
                f"{path} is one person's calibration, and these bags are of several people; "
                "give a folder with a <participant>.yaml for each"
            )
        owner = str(read_yaml(path).get(OWNER_KEY, person))
        if person and owner != person:
            raise InputError(f"{path} was saved for {owner}, and {bag.path} is {person}'s")
        return path


def participant(bag: Bag) -> str:
    """Return whose session a bag holds, or "" if it does not say."""
    return next((s.participant for s in bag.messages(topics.SESSION) if s.participant), "")


def _sections(document: Document) -> Iterator[str]:
    """Yield the last part of each name in a parameter file that has parameters."""
    for key, content in document.items():
        if isinstance(content, dict) and "ros__parameters" in content:
            yield str(key).rpartition("/")[2]
        elif isinstance(content, dict):
            yield from _sections(content)
