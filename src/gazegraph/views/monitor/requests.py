"""What a page asks for, and the forms of the answers."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from gazegraph.arrays import Pixels
from gazegraph.errors import InputError
from gazegraph.files.storage import Document
from gazegraph.messages.base import Header

_JPEG_QUALITY = 85


class Request:
    """The fields of a page's JSON request, each checked as it is read."""

    def __init__(self, fields: object) -> None:
        if not isinstance(fields, dict):
            raise InputError("the request must be a JSON object")
        self._fields: dict[str, Any] = fields

    def __contains__(self, name: str) -> bool:
        return self._fields.get(name) is not None

    def number(self, name: str, least: float = -1e9, most: float = 1e9) -> float:
        value = self._fields.get(name)
        if not isinstance(value, int | float) or not least <= value <= most:
            raise InputError(f"{name} must be a number from {least:g} to {most:g}")
        return float(value)

    def text(self, name: str) -> str:
        value = self._fields.get(name)
        if not isinstance(value, str) or len(value) > 1000 or not value.isprintable():
            raise InputError(f"{name} must be one line of text")
        return value

    def stamp(self, name: str) -> int:
        """Stamps travel as text, since JavaScript's numbers cannot hold them."""
        digits = self.text(name)
        if not digits.isdecimal() or int(digits) >= 2**31 * 10**9:
            raise InputError(f"{name} must be a stamp in nanoseconds")
        return int(digits)

    def screen_point(self) -> tuple[float, float]:
        return self.number("x", 0, 1), self.number("y", 0, 1)

    def flag(self, name: str) -> bool:
        return self._fields.get(name) is True

    def part(self, name: str) -> "Request":
        return Request(self._fields.get(name))

    def parts(self, name: str) -> list["Request"]:
        items = self._fields.get(name)
        if not isinstance(items, list) or not items:
            raise InputError(f"{name} must be a list that is not empty")
        return [Request(item) for item in items]


@dataclass
class Picture:
    """Pixels, and what the page needs to say where in them a click fell."""

    pixels: Pixels
    geometry: Document = field(default_factory=dict)

    def jpeg(self) -> bytes:
        from gazegraph.messages.images import compress  # OpenCV, only once a page is open

        return compress(Header(), self.pixels, _JPEG_QUALITY).data.tobytes()


Actions = Mapping[str, Callable[[Request], Document | Picture | None]]


def rounded(value: float, digits: int = 2) -> float | None:
    """Return a number for JSON, which has no NaN."""
    return round(float(value), digits) if math.isfinite(value) else None
