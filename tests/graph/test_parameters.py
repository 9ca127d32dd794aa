from dataclasses import dataclass

import pytest

from gazegraph.errors import InputError
from gazegraph.graph.parameters import Parameters, parameter


@dataclass(frozen=True)
class Example(Parameters):
    rate: float = parameter(30.0, "Hz", minimum=1, maximum=120)
    source: str = parameter("0", "Device")
    method: str = parameter("default", "Method", choices=("default", "paper"))
    region: tuple[float, ...] = parameter((), "Box", minimum=0, maximum=1)
    loop: bool = parameter(False, "Repeat")


def test_yaml_guesses_are_undone():
    found = Example.from_mapping({"rate": 60, "source": 2, "region": [0, 0.5]})
    assert found == Example(rate=60.0, source="2", region=(0.0, 0.5))
    assert isinstance(found.rate, float)


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"rat": 1}, "unknown parameter 'rat'; use rate"),
        ({"rate": 0}, "rate must be 1 to 120"),
        ({"rate": float("nan")}, "rate must be 1 to 120"),
        ({"rate": "fast"}, "rate must be a number"),
        ({"rate": True}, "rate must be a number"),
        ({"rate": None}, "rate has no value"),
        ({"loop": 1}, "loop must be true or false"),
        ({"method": "best"}, "one of default, paper"),
        ({"region": "0 1"}, "list of numbers"),
        ({"region": [2]}, "region must be 0 to 1"),
    ],
)
def test_bad_values_name_the_fix(values, cause):
    with pytest.raises(InputError, match=cause):
        Example.from_mapping(values)
