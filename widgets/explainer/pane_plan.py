"""Where the parts of a pane go: under the picture, or beside it if that leaves it more room."""

from typing import NamedTuple

from PySide6.QtCore import QRect

_MARGIN, _GAP = 7, 4
_LEAST_PICTURE = 88
_LINES = {"heading": 1.5, "scores": 2.3, "verdict": 4.2, "causes": 6.9, "ram": 4.4, "notes": 3.3}
"""The least height of each part, in lines of small print."""
_NARROWEST, _SIDE = 16.5, 13.5
"""In the same lines: the least width of a pane's words, and of its bars."""
_MOST_OF_WIDTH = 0.57
"""What a picture may take from the bars beside it."""


class PanePlan(NamedTuple):
    parts: dict[str, QRect]
    """Those that there is no room for are absent."""
    picture: int
    """The height at which the game's picture shows."""


def least_size(line: int, brief: bool) -> tuple[int, int]:
    """A width and a height that always have a plan."""
    parts = ("heading", "scores") if brief else ("heading", "scores", "verdict", "causes", "ram", "notes")
    words = sum(round(_LINES[part] * line) + _GAP for part in parts)
    return round(_NARROWEST * line) + 2 * _MARGIN, words + 2 * _MARGIN + 140 + brief * 2 * line


def plan_pane(width: int, height: int, line: int, aspect: float, brief: bool) -> PanePlan | None:
    """The one with the larger picture, which is `aspect` times as wide as high. None if it is too small."""
    sizes = {part: round(lines * line) for part, lines in _LINES.items()}
    room = QRect(_MARGIN, _MARGIN - 2, width - 2 * _MARGIN, height - 2 * _MARGIN + 2)
    if room.width() < round(_NARROWEST * line):
        return None
    aspect = min(aspect, room.width() / _LEAST_PICTURE)  # A picture of few rows gets margins.
    plans = (plan(QRect(room), sizes, line, aspect, brief) for plan in (_under, _beside))
    return max(
        (each for each in plans if each.picture >= _LEAST_PICTURE), key=lambda it: it.picture, default=None
    )


def _under(room: QRect, sizes: dict[str, int], line: int, aspect: float, brief: bool) -> PanePlan:
    parts = {"heading": _top(room, sizes["heading"])}
    heights = {"scores": sizes["scores"], "verdict": line + 2} if brief else {}
    heights = heights or {name: sizes[name] for name in ("scores", "verdict", "causes")}
    natural, wide = round(room.width() / aspect), room.width() >= 25 * line

    def spare() -> int:
        return room.height() - sum(heights.values()) - _GAP * len(heights)

    if not brief:
        heights["verdict"] += line * (room.width() < 24 * line)
        for name, least in (("ram", natural if wide else 12 * line), ("notes", 13 * line)):
            if spare() - sizes[name] - _GAP >= min(natural, least):
                heights[name] = sizes[name]
    picture = min(natural, spare())
    if not brief:
        heights["verdict"] += line * min((spare() - picture) // line, 1 + (room.width() < 19 * line))
    if "ram" in heights:
        heights["ram"] = min(heights["ram"] + spare() - picture, room.width() // 2)
        heights["causes"] += min(spare() - picture, 3 * line)
    parts["screen"] = _top(room, picture)
    parts |= {name: _top(room, height) for name, height in heights.items()}
    if not brief and "ram" not in parts and wide:
        parts["ram"] = _right(parts["causes"], round(room.width() * 0.44))
    return PanePlan(parts, picture)


def _beside(room: QRect, sizes: dict[str, int], line: int, aspect: float, brief: bool) -> PanePlan:
    parts = {"heading": _top(room, sizes["heading"])}
    words = ("scores", "verdict")
    below = 0 if brief else sum(sizes[name] + _GAP for name in words)
    widest = room.width() - round((_NARROWEST if brief else _SIDE) * line) - 2 * _GAP
    picture = min(room.height() - below, int(min(widest, room.width() * (brief or _MOST_OF_WIDTH)) / aspect))
    if not brief and room.height() - below < sizes["causes"]:
        return PanePlan({}, 0)
    band = parts["screen"] = _top(room, picture if brief else max(picture, sizes["causes"]))
    side = _right(band, room.width() - round(picture * aspect) - 2 * _GAP)
    if brief:
        return PanePlan(parts | {"scores": _top(side, sizes["scores"]), "verdict": side}, picture)
    parts |= {name: _top(room, sizes[name]) for name in words}
    spare = side.height() - sizes["causes"] - sizes["ram"] - _GAP
    parts["causes"] = _top(side, sizes["causes"] + min(max(spare // 3, 0), 2 * line))
    for name, left in (("ram", side), ("ram", room), ("notes", room), ("notes", side)):
        if name not in parts and left.height() >= sizes[name]:
            most = min(left.height(), round(left.width() * 0.4)) if name == "ram" and left is side else 0
            parts[name] = _top(left, max(sizes[name], most))
    return PanePlan(parts, picture)


def _top(room: QRect, height: int) -> QRect:
    """Cuts a part off the room."""
    part = QRect(room.left(), room.top(), room.width(), height)
    room.setTop(room.top() + height + _GAP)
    return part


def _right(room: QRect, width: int) -> QRect:
    part = QRect(room.right() + 1 - width, room.top(), width, room.height())
    room.setRight(part.left() - 2 * _GAP - 1)
    return part
