"""Cells by the names that a game's symbols and labels give them."""

from dataclasses import replace
from threading import Lock
from typing import TYPE_CHECKING, Any

from cachetools import LRUCache, cached

from core.support.errors import WorkbenchError, unknown_name
from core.vcs.rom.rom import Rom
from core.vcs.study.causes import RAM_CAUSES, GameCause, as_cause, cell_index
from resources.labels import cell_names, published_names

if TYPE_CHECKING:
    from core.vcs.debugger.names import Names as Names


def cell_in(rom: Rom, cell: Any, names: "Names | None" = None) -> int:
    """The RAM index of a cell that is given by its index, its name, or its address as text ("$B1").

    `names` are a debugger's or a session's, and come before the game's own.
    """
    if not isinstance(cell, str):
        return cell_index(cell)
    return (_KnownCells(rom, names) if names else _known(rom)).cell(cell)


def cell_at(cell: Any) -> int:
    """Like `cell_in` with no game, and so with no names."""
    if not isinstance(cell, str):
        return cell_index(cell)
    from core.vcs.debugger.addresses import is_number, parse_cell

    if not is_number(cell):
        raise WorkbenchError(f"To find the cell that is called {cell!r}, say in which game, with game=.")
    return parse_cell(cell)


def cause_in(rom: Rom, cause: Any, names: "Names | None" = None) -> GameCause:
    """Like `as_cause`, and text is a cell."""
    if isinstance(cause, GameCause) and cause.by_name:
        return replace(cause, index=cell_in(rom, cause.index, names))
    return as_cause(cell_in(rom, cause, names) if isinstance(cause, str) else cause)


def name_in(rom: Rom, cause: GameCause, names: "Names | None" = None) -> str:
    """A cell's name; "" if it has none, or if the cause is no cell."""
    if cause.kind != "ram":
        return ""
    if names:
        return names.of_cell(cause.index) or _known(rom).labels.get(cause.index, "")
    return _known(rom).shown.get(cause.index, "")


class _KnownCells:
    """The names that are shown come first. A published name still serves where another is shown for it."""

    def __init__(self, rom: Rom, names: "Names") -> None:
        self._rom = rom  # Keeps its id, which is the cache's key, from being used again.
        self._names, self.labels = names, cell_names(rom.game_md5)
        self.shown = self.labels | names.cells()
        self._cells: dict[str, set[int]] = {}
        for cell, name in self.shown.items():
            self._cells.setdefault(_folded(name), set()).add(cell)
        taken = set(self._cells)
        published = [(cell, name) for cell, name, _ in published_names(rom.game_md5)]
        for cell, name in (*self.labels.items(), *published):
            if _folded(name) not in taken:
                self._cells.setdefault(_folded(name), set()).add(cell)

    def cell(self, name: str) -> int:
        own = [cell for cell, given in self._names.own.items() if _folded(given) == _folded(name)]
        exact = [cell for cell, shown in self.shown.items() if shown == name]
        cells = own or exact or sorted(self._cells.get(_folded(name), ()))
        if len(cells) > 1:
            places = ", ".join(str(RAM_CAUSES[cell]) for cell in cells)
            raise WorkbenchError(
                f"{name!r} names several cells of {self._rom.name}; give an index: {places}."
            )
        if cells:
            return cells[0]
        if not self._cells and name.isidentifier() and self._names.look_up(name) is None and len(name) > 2:
            raise unknown_name(
                "cell", name, (), f"{self._rom.name} has no labels or symbols, so give an index"
            )
        return self._names.cell(name)


@cached(LRUCache(8), key=id, lock=Lock())
def _known(rom: Rom) -> _KnownCells:
    """A symbol file is read once for each loading of its ROM."""
    from core.vcs.debugger.play import names_for  # The debugger is built on the console.

    return _KnownCells(rom, names_for(rom))


def _folded(name: str) -> str:
    return "_".join(name.replace("-", " ").casefold().split())
