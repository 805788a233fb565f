"""What cells and addresses are called."""

import re
from collections.abc import Mapping

from core.support.errors import WorkbenchError, unknown_name
from core.support.files import PathLike
from core.vcs.debugger.addresses import (
    CARTRIDGE,
    HARDWARE_ADDRESSES,
    RAM_START,
    address_mask,
    bank_size,
    hardware_name,
    is_hex,
    is_number,
    is_ram,
    parse_cell,
    parse_number,
)
from core.vcs.debugger.symbols import Symbols, as_symbols, read_symbols, symbols_beside
from core.vcs.hardware.machine import RAM_SIZE
from core.vcs.rom.rom import Rom
from resources.labels import cell_names, known_names


class Names:
    """The user's names and notes for cells. A name of their own beats a symbol, which beats a known label.

    Wherever a name is taken, so is `NAME+n`, for the address n bytes after it.

    Example:
        debugger.names.rename(49, "ball_x")
        debugger.poke("ball_x", 120)
    """

    def __init__(self, rom: Rom | None = None, symbols: Mapping[str, int] | None = None) -> None:
        """Unless `symbols` has any, they are those of the file beside the ROM."""
        self._rom, self._mask = rom, address_mask(rom) if rom and rom.available else 0x1FFF
        self.own: dict[int, str] = {}
        self.notes: dict[int, str] = {}
        self.known: dict[int, str] = {}
        """Labels that come with the game, by RAM index. They are not saved."""
        self.symbols = symbols or (symbols_beside(rom) if rom else Symbols())

    @property
    def symbols(self) -> Symbols:
        """The address behind each symbol. Its `notices` tell of a file that could not be read."""
        return self._symbols

    @symbols.setter
    def symbols(self, symbols: Mapping[str, int]) -> None:
        self._symbols = as_symbols(symbols, self._rom)

    def load_symbols(self, path: PathLike) -> int:
        """Replace the symbols with those of a file, and return how many it has.

        Args:
            path: Of symbols (`dasm -s`), a listing (`dasm -l`) or VICE labels. Any other file is refused.

        Example:
            debugger.names.load_symbols("game.sym")
        """
        self.symbols = read_symbols(path, self._rom)
        return len(self.symbols)

    def rename(self, cell: int | str, name: str) -> None:
        """Give a cell a name of the user's own.

        Args:
            cell: A RAM index (49), an address (0xB1, "$B1") or a name.
            name: Neither a number nor the user's name for another cell. An empty one takes the name away.

        Example:
            debugger.names.rename("$B6", "ball_y")
        """
        cell, name = self.cell(cell), name.strip()
        if is_number(name):
            raise WorkbenchError(f"{name!r} would be read as a number, so it cannot name a cell.")
        for other, taken in self.own.items():
            if other != cell and _fold(taken) == _fold(name):
                raise WorkbenchError(f"Cell {other} is already called {taken!r}.")
        _keep(self.own, cell, name)

    def annotate(self, cell: int | str, note: str) -> None:
        """Set a cell's note.

        Args:
            cell: A RAM index (49), an address (0xB1, "$B1") or a name.
            note: Free text. An empty one takes the note away.

        Example:
            debugger.names.annotate(49, "49 more than the ball's x on the screen")
        """
        _keep(self.notes, self.cell(cell), note.strip())

    def of_cell(self, cell: int) -> str:
        """The name of the cell with this RAM index, or "" if it has none: `debugger.names.of_cell(49)`."""
        return self.own.get(cell) or self._symbol_of(cell) or self.known.get(cell, "")

    def source_of(self, cell: int) -> str:
        """Where the name of the cell with this RAM index came from: `debugger.names.source_of(49)`.

        It is "you", "symbols", "AtariARI", "OCAtari", "measured by the workbench", or "" with no name.
        """
        if cell in self.own:
            return "you"
        if self._symbol_of(cell):
            return "symbols"
        known = known_names(self._rom.game_md5).get(cell) if self._rom else None
        return known.source if known and known.name == self.known.get(cell) else ""

    def cells(self) -> dict[int, str]:
        """The name of each cell that has one, by RAM index: `debugger.names.cells()`."""
        return {cell: name for cell in range(RAM_SIZE) if (name := self.of_cell(cell))}

    def of_address(self, address: int, write: bool = False, bank: int | None = None) -> str:
        """The name of a register, a cell or a place in a bank of the cartridge, or ""."""
        if is_ram(address):
            return self.of_cell(address % RAM_SIZE)
        if address & CARTRIDGE:
            symbols = self._symbols
            return symbols.label(address, bank, self._mask) or symbols.later_byte(address, self._mask)
        return hardware_name(address, write) or ""

    def of_operand(self, address: int, write: bool, bank: int | None) -> str:
        """The name of an address that an instruction in this bank spells out, or ""."""
        foreign = self._symbols.foreign_label(address, bank) if address & CARTRIDGE else ""
        return foreign or self.of_address(address, write, bank)

    def may_have_label(self, address: int) -> bool:
        """Whether a label of unknown bank may be that of this place in the cartridge."""
        return self._symbols.may_have_label(address, self._mask)

    def bank_of(self, place: int | str) -> int | None:
        """The bank of a label, if it is known to lie in one of several."""
        return self._symbols.banks.get(_split(place, self.all())[0]) if isinstance(place, str) else None

    def constant(self, name: str) -> int | None:
        """The value of a constant, unless the name fits an address as well or better."""
        names, constants = self.all(), self._symbols.constants
        spelled, step = _split(name, constants | names)
        return constants[spelled] + step if spelled in constants and spelled not in names else None

    def cell(self, cell: int | str) -> int:
        """The RAM index of a cell given by index, address or name: `debugger.names.cell("$B1")` is 49."""
        if isinstance(cell, str) and not is_number(cell):
            address = self.look_up(cell)
            if address is not None and is_ram(address):
                return address % RAM_SIZE
            if not _is_bare_hex(cell):
                self._refuse_constant(cell)
                if (labelled := self._labelled(cell)) is not None:
                    return labelled
                raise unknown_name("cell", cell, (self._labels() | self.cells()).values())
        return parse_cell(cell)

    def address(self, place: int | str) -> int:
        """The address of a cell, register or symbol. A decimal number below 128 is a RAM index."""
        if isinstance(place, str):
            if (address := self.look_up(place)) is not None:
                return address
            if not is_number(place) and not _is_bare_hex(place):
                self._refuse_constant(place)
                if (labelled := self._labelled(place)) is not None:
                    return RAM_START + labelled
                raise unknown_name("cell, register or symbol", place, self.all())
            if is_hex(place) or (is_number(place) and parse_number(place) >= RAM_SIZE):
                return parse_number(place)
        elif isinstance(place, int) and place >= RAM_SIZE:
            return place
        return RAM_START + parse_cell(place)

    def look_up(self, name: str) -> int | None:
        """The address behind `NAME` or `NAME+n`. Case does not count, and `_` is a space or a hyphen."""
        names = self.all()
        spelled, step = _split(name, names)
        if spelled not in names:
            return None
        address = names[spelled]
        span = CARTRIDGE if address & CARTRIDGE else RAM_SIZE
        span = bank_size(self._rom) if self._rom and spelled in self._symbols.banks else span
        if address % span + step >= span:
            part = "its bank" if address & CARTRIDGE else "RAM" if is_ram(address) else "its chip"
            raise WorkbenchError(f"{name.strip()!r} is past the end of {part}: {spelled} is ${address:02X}.")
        return address + step

    def all(self) -> dict[str, int]:
        """Every name with its address."""
        known, own = ({name: RAM_START + at for at, name in each.items()} for each in (self.known, self.own))
        return known | self._symbols.addresses | HARDWARE_ADDRESSES | own

    def _symbol_of(self, cell: int) -> str:
        address = RAM_START + cell
        return next(iter(self._symbols.at(address)), "") or self._symbols.later_byte(address, self._mask)

    def _labels(self) -> dict[int, str]:
        return cell_names(self._rom.game_md5) if self._rom else {}

    def _labelled(self, name: str) -> int | None:
        """The one cell that has this among the game's labels, which serve even where they are not shown."""
        cells = [cell for cell, label in self._labels().items() if _fold(label) == _fold(name)]
        return cells[0] if len(cells) == 1 else None

    def _refuse_constant(self, name: str) -> None:
        if (value := self.constant(name)) is not None:
            raise WorkbenchError(
                f"{name!r} is a constant in this program; for that address, write ${value:02X}."
            )


def _split(text: str, names: Mapping[str, int]) -> tuple[str, int]:
    """The name and the n of `NAME+n`. A name that has a plus in it comes first."""
    name, plus, step = text.rpartition("+")
    if (whole := _spelled(text, names)) or not (plus and is_number(step)):
        return whole, 0
    return _spelled(name.strip(), names), parse_number(step)


def _spelled(name: str, names: Mapping[str, int]) -> str:
    """A typed name as it is spelled among these, or ""."""
    return name if name in names else {_fold(each): each for each in names}.get(_fold(name), "")


def _is_bare_hex(text: str) -> bool:
    return bool(re.fullmatch(r"\s*[0-9a-f]{2}\s*", text, re.IGNORECASE))


def _fold(name: str) -> str:
    return re.sub(r"[\s-]+", "_", name.strip()).casefold()


def _keep(texts: dict[int, str], cell: int, text: str) -> None:
    if text:
        texts[cell] = text
    else:
        texts.pop(cell, None)
