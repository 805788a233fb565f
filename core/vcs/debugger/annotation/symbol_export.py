"""A symbol file as `dasm -s` writes it, with remarks for what that leaves unsaid. Stella skips them."""

from core.vcs.debugger.addresses import HARDWARE_ADDRESSES, RAM_START
from core.vcs.debugger.annotation.identifiers import Identifiers, cell_names
from core.vcs.debugger.annotation.program import Program
from core.vcs.debugger.names import Names
from core.vcs.debugger.symbols.symbols import Symbols


def symbol_text(program: Program, names: Names) -> str:
    """The user's names come first, and so are the ones that show when the file is loaded."""
    symbols, cells = names.symbols, cell_names(names)
    entries = [(name, RAM_START + cell, _size(symbols, name)) for cell, name in cells.items()]
    for offset, label in sorted(names.labels.items()):
        entries.append((label.name, program.address_of(offset), f"bank {offset // program.layout.size}"))
    listed = {(name, address) for name, address, _ in entries}
    for name, address in symbols.items():
        if (name, address) not in listed and name not in HARDWARE_ADDRESSES:
            bank = "unknown" if name in symbols.unplaced else symbols.banks.get(name)
            entries.append((name, address, _size(symbols, name) if bank is None else f"bank {bank}"))
    entries += [(name, value, "constant") for name, value in symbols.constants.items()]
    spell = Identifiers(also=".").new
    lines = [f"{spell(name):24} {value:04x}{' ' * 14}(R ) ; {remark}" for name, value, remark in entries]
    return "\n".join(["--- Symbol List", *lines, "--- End of Symbol List.", ""])


def _size(symbols: Symbols, name: str) -> str:
    return f"{symbols.sizes[name]} bytes" if name in symbols.sizes else "address"
