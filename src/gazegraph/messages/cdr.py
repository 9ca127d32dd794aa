"""Writes, once for each dataclass, the Python that turns it into little-endian CDR and back.

A general serialiser visits every field on its own, and at 1200 Hz that was the graph's largest
cost. Here all neighbouring numbers, through nested messages, take one call of `struct`.
"""

import dataclasses
import itertools
import struct
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from enum import Enum
from typing import Annotated, Any, get_args, get_origin, get_type_hints

import numpy as np
from rosbags.interfaces import Nodetype

from gazegraph.messages.base import SECOND

ENCAPSULATION = b"\0\1\0\0"
TIME = "builtin_interfaces/msg/Time"
Definitions = Mapping[str, Any]
"""A type store's ``fielddefs``."""

_CODES = {"bool": "?", "byte": "b", "char": "B", "float32": "f", "float64": "d"}
_CODES |= {"int8": "b", "int16": "h", "int32": "i", "int64": "q"}
_CODES |= {"uint8": "B", "uint16": "H", "uint32": "I", "uint64": "Q"}
_WIDEST = 8
_LONGEST_PADDING = 3


def field_hints(kind: type) -> dict[str, Any]:
    hints = get_type_hints(kind, include_extras=True)
    return {field.name: hints[field.name] for field in dataclasses.fields(kind)}


def is_subclass(hint: Any, base: type) -> bool:
    return get_origin(hint) is None and isinstance(hint, type) and issubclass(hint, base)


def _layouts(codes: str) -> tuple[struct.Struct, ...]:
    """Return the layout at each offset modulo 8. A number is aligned to its own size."""

    def layout(offset: int) -> struct.Struct:
        text, offset = "<", offset - len(ENCAPSULATION)
        for code in codes:
            size = struct.calcsize(f"<{code}")
            text += "x" * (-offset % size) + code
            offset += -offset % size + size
        return struct.Struct(text)

    return tuple(map(layout, range(_WIDEST)))


class _Function:
    """The source of one function, and the run of numbers that is yet to be put into it."""

    def __init__(self, definitions: Definitions, *lines: str) -> None:
        self.definitions = definitions
        self._lines, self._depth = [lines[0], *(f" {line}" for line in lines[1:])], 1
        self._known: dict[str, Any] = {"np": np}
        self._numbers = itertools.count()
        self._run: list[tuple[str, str]] = []

    def variable(self) -> str:
        return f"v{next(self._numbers)}"

    def constant(self, value: object) -> str:
        self._known[name := self.variable()] = value
        return name

    def number(self, code: str, text: str) -> str:
        self._run.append((code, text))
        return text

    def transfer(self, layouts: str, texts: str) -> str:
        raise NotImplementedError

    def add(self, *lines: str) -> None:
        if self._run:
            codes, texts = zip(*self._run, strict=True)
            lines = self.transfer(self.constant(_layouts("".join(codes))), ",".join(texts)), *lines
            self._run = []
        self._lines += (" " * self._depth + line for line in lines)

    @contextmanager
    def block(self, opening: str) -> Iterator[None]:
        self.add(opening)
        self._depth += 1
        yield
        self.add()
        self._depth -= 1

    def compile(self, *last: str) -> Any:
        self.add(*last)
        exec("\n".join(self._lines), self._known)
        return self._known["function"]

    def members(self, hint: Any, ros_type: str) -> Iterator[tuple[str, Any, Any]]:
        """Yield each field's name, definition and hint, which is None if the dataclass lacks it."""
        hints = field_hints(hint)
        return ((name, wire, hints.get(name)) for name, wire in self.definitions[ros_type][1])


def _element(wire: Any) -> tuple[Any, "np.dtype[Any] | None", int | None]:
    """Return an array's element, its dtype if it is a number, and the length if that is fixed."""
    shape, (element, length) = wire
    code = _CODES.get(element[1][0]) if element[0] == Nodetype.BASE else None
    return (
        element,
        np.dtype(f"<{code}") if code else None,
        length if shape == Nodetype.ARRAY else None,
    )


class _Encoder(_Function):
    def transfer(self, layouts: str, texts: str) -> str:
        return f"out += {layouts}[len(out) % {_WIDEST}].pack({texts})"

    def put(self, value: str, wire: Any, hint: Any) -> None:
        shape, detail = wire
        if shape == Nodetype.NAME:
            self._put_message(value, detail, hint)
        elif shape != Nodetype.BASE:
            self._put_array(value, wire, hint)
        elif detail[0] == "string":
            self.add(f"{(text := self.variable())} = {value}.encode()")
            self.number("I", f"len({text}) + 1")
            self.add(f"out += {text}", "out.append(0)")
        else:
            self.number(_CODES[detail[0]], value)

    def _put_message(self, value: str, ros_type: str, hint: Any) -> None:
        if ros_type == TIME:
            self.number("i", f"{value} // {SECOND}")
            self.number("I", f"{value} % {SECOND}")
        elif get_origin(hint) is Annotated:
            self.number("d" * len(self.definitions[ros_type][1]), f"*{value}")
        else:
            for name, wire, inner in self.members(hint, ros_type):
                self.put("0" if inner is None else f"{value}.{name}", wire, inner)

    def _put_array(self, value: str, wire: Any, hint: Any) -> None:
        (element, dtype, length), item = _element(wire), self.variable()
        if dtype is None:
            self.number("I", f"len({value})")
            with self.block(f"for {item} in {value}:"):
                self.put(item, element, get_args(hint)[0])
            return
        array = f"np.ascontiguousarray({value}, {self.constant(dtype)})"
        self.add(f"{item} = {array}.reshape({-1 if length is None else length})")
        if length is None:
            self.number("I", f"len({item})")
        with self.block(f"if len({item}):"):
            self.add(f"out += bytes(({len(ENCAPSULATION)} - len(out)) % {dtype.itemsize})")
            self.add(f"out += {item}.data")


class _Decoder(_Function):
    def transfer(self, layouts: str, texts: str) -> str:
        return f"s = {layouts}[at % {_WIDEST}]; {texts}, = s.unpack_from(data, at); at += s.size"

    def take(self, wire: Any, hint: Any) -> str:
        """Read a value, and return the expression for it."""
        shape, detail = wire
        if shape == Nodetype.NAME:
            return self._take_message(detail, hint)
        if shape != Nodetype.BASE:
            return self._take_array(wire, hint)
        if detail[0] == "string":
            name = self._read("I")
            self.add(
                f"{name}, at = str(data[at : at + {name} - 1], 'utf-8', 'replace'), at + {name}"
            )
            return name
        name = self._read(_CODES[detail[0]])
        if is_subclass(hint, Enum):  # Calling an enumeration is slow, and only needed on a miss.
            members, kind = self.constant({m.value: m for m in hint}), self.constant(hint)
            return f"({members}[{name}] if {name} in {members} else {kind}({name}))"
        return name

    def _read(self, code: str) -> str:
        return self.number(code, self.variable())

    def _take_message(self, ros_type: str, hint: Any) -> str:
        if ros_type == TIME:
            return f"{self._read('i')} * {SECOND} + {self._read('I')}"
        if get_origin(hint) is Annotated:
            return f"({','.join(self._read('d') for _ in self.definitions[ros_type][1])})"
        taken = [
            (n, self.take(wire, inner), inner) for n, wire, inner in self.members(hint, ros_type)
        ]
        given = (f"{name}={text}" for name, text, inner in taken if inner is not None)
        return f"{self.constant(hint)}({','.join(given)})"

    def _take_array(self, wire: Any, hint: Any) -> str:
        (element, dtype, length), name = _element(wire), self.variable()
        count = self._read("I") if length is None else length
        if dtype is None:
            self.add(f"{name} = []")
            with self.block(f"for _ in range({count}):"):
                self.add(f"{name}.append({self.take(element, get_args(hint)[0])})")
        else:
            self.add(
                f"at += ({len(ENCAPSULATION)} - at) % {dtype.itemsize} if {count} else 0",
                f"{name} = np.frombuffer(data, {self.constant(dtype)}, {count}, at)",
                f"at += {name}.nbytes",
            )
        return name


def encoder(kind: type, ros_type: str, definitions: Definitions) -> Callable[[Any], bytes]:
    function = _Encoder(
        definitions, "def function(message):", f"out = bytearray({ENCAPSULATION!r})"
    )
    function.put("message", (Nodetype.NAME, ros_type), kind)
    encode: Callable[[Any], bytes] = function.compile("return bytes(out)")
    return encode


def decoder(kind: type, ros_type: str, definitions: Definitions) -> Callable[[bytes], Any]:
    function = _Decoder(definitions, "def function(data):", f"at = {len(ENCAPSULATION)}")
    message = function.take((Nodetype.NAME, ros_type), kind)
    decode: Callable[[bytes], Any] = function.compile(
        f"if not 0 <= len(data) - at <= {_LONGEST_PADDING}:",
        f" raise ValueError('these are not the bytes of a {ros_type}')",
        f"return {message}",
    )
    return decode
