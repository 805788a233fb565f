"""Reads a netlist in visual6502's format. The files are JavaScript, but are parsed as data and never run."""

import json
import re
from codecs import BOM_UTF8
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from core.chip.kernels.records import MOST_NODES, MOST_TRANSISTORS
from core.chip.netlist import BUS, CLOCK, LAYERS, DiePolygon, Netlist
from core.support.checks import as_path
from core.support.errors import WorkbenchError
from core.support.files import PathLike, read_bytes

FILES = SHAPES, TRANSISTORS, NAMES = ("segdefs.js", "transdefs.js", "nodenames.js")
_INPUTS = (CLOCK, "res", "irq", "nmi", "rdy", "so", *BUS[16:24])
_TEXT_OR_COMMENT = re.compile(r'("[^"\n]*")|//[^\n]*|/\*.*?(?:\*/|\Z)', re.DOTALL)
_DECODE_LINE = re.compile(r":[ \t]*(\d+),[ \t]*//[ \t]*pla(\d+)\b")
_FURTHEST = 1 << 30


def read_files(folder: PathLike) -> dict[str, bytes]:
    """The three files, less what saving may have changed: line ends, a BOM, and blank lines at the end."""
    files = {name: read_bytes(as_path(folder) / name, "a netlist", 16) for name in FILES}
    return {
        name: b"\n".join(data.removeprefix(BOM_UTF8).rstrip().splitlines()) + b"\n"
        for name, data in files.items()
    }


def parse_netlist(files: Mapping[str, bytes], title: str, credit: str = "") -> Netlist:
    polygons, pulled = _parsed(files, SHAPES, _shapes)
    wiring, boxes = _parsed(files, TRANSISTORS, _transistors)
    names, lines = _parsed(files, NAMES, _names)
    size = 1 + max(wiring.max(), *names.values(), *lines, *(each.node for each in polygons))
    inputs = tuple(pin for pin in _INPUTS if pin in names)
    outputs = tuple(pin for pin in BUS if pin in names and pin not in inputs)
    pulled_up = np.isin(np.arange(size), pulled)
    return Netlist(
        title, wiring[:, 0], wiring[:, 1:], pulled_up, names, inputs, outputs, boxes, polygons, lines, credit
    )


def _parsed(files: Mapping[str, bytes], name: str, read: Callable[[Any, str], Any]) -> Any:
    """A file is one assignment of a literal, which a few changes turn into JSON."""
    try:
        text = files[name].decode("utf-8-sig")
        head, _, literal = _TEXT_OR_COMMENT.sub(r"\1", text).partition("=")
        _require(head.split() == ["var", name.removesuffix(".js")])
        if name == NAMES:
            literal = re.sub(r'("[^"\n]*")|\b(\w+)(?=\s*:)', lambda key: key[1] or f'"{key[2]}"', literal)
        else:
            literal = literal.replace("'", '"')
        return read(json.loads(re.sub(r",(?=\s*[\]}])", "", literal).strip().removesuffix(";")), text)
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
        raise WorkbenchError(
            f"{name!r} is damaged, cut short or not a netlist's file of that name."
        ) from None


def _require(condition: bool) -> None:
    if not condition:
        raise ValueError


def _numbers(values: Any, low: int, high: int) -> np.ndarray:
    numbers = np.array(values)
    _require(numbers.dtype.kind == "i" and low <= numbers.min() and numbers.max() < high)
    return numbers


def _shapes(rows: list, _text: str) -> tuple[tuple[DiePolygon, ...], list[int]]:
    _require(_numbers([row[0] for row in rows], 0, MOST_NODES).ndim == 1)
    _require(_numbers([row[2] for row in rows], 0, len(LAYERS)).ndim == 1)
    _require(all(row[1] in ("+", "-") and len(row) % 2 and len(row) >= 9 for row in rows))
    flat = _numbers([each for row in rows for each in row[3:]], -_FURTHEST, _FURTHEST)
    _require(flat.ndim == 1)
    ends = np.cumsum([(len(row) - 3) // 2 for row in rows])
    outlines = np.split(flat.astype(np.int32).reshape(-1, 2), ends[:-1])
    polygons = (DiePolygon(row[0], row[2], points) for row, points in zip(rows, outlines, strict=True))
    return tuple(polygons), [row[0] for row in rows if row[1] == "+"]


def _transistors(rows: list, _text: str) -> tuple[np.ndarray, np.ndarray]:
    _require(len(rows) <= MOST_TRANSISTORS and all(row[0] == f"t{n}" for n, row in enumerate(rows)))
    wiring = _numbers([row[1:4] for row in rows], 0, MOST_NODES).reshape(len(rows), 3)
    boxes = _numbers([row[4] for row in rows], -_FURTHEST, _FURTHEST).reshape(len(rows), 4)
    return wiring, boxes.astype(np.int32)


def _names(nodes: dict, text: str) -> tuple[dict[str, int], tuple[int, ...]]:
    """A name whose node is -1 stands for nothing. Only a comment tells a decode line."""
    _require(_numbers(list(nodes.values()), -1, MOST_NODES).ndim == 1)
    names = {name: node for name, node in nodes.items() if node >= 0}
    lines = {int(place): int(node) for node, place in _DECODE_LINE.findall(text)}
    _require(names["vss"] != names["vcc"] and set(lines.values()) <= set(names.values()))
    return names, tuple(lines[place] for place in sorted(lines))
