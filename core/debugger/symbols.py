"""The symbol files that `dasm -s` writes."""

import os
import re
from pathlib import Path

from core.errors import WorkbenchError

MOST_BYTES = 4 << 20
_LINE = re.compile(r"\s*([\w.@$]+)\s+([0-9a-f]{4,16})(?:\s+(.*))?", re.IGNORECASE)


def read_symbols(path: str | os.PathLike[str]) -> dict[str, int]:
    """The address or value of each symbol, the best name for an address first.

    The file does not tell constants from variables. Local labels come last, and before them names in
    capitals, which are usually constants.
    """
    path = Path(path)
    try:
        with path.open("rb") as file:
            data = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise WorkbenchError(f"Cannot read {path.name!r}: {error.strerror}.") from None
    if len(data) > MOST_BYTES:
        raise WorkbenchError(f"{path.name!r} is over {MOST_BYTES >> 20} MB, too large for a symbol file.")
    encoding = "utf-16" if data.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig"
    lines = filter(None, map(_LINE.fullmatch, data.decode(encoding, "replace").splitlines()))
    found = [(line[1], int(line[2], 16), line[3] or "") for line in lines]
    found.sort(key=lambda symbol: (symbol[0][0].isdigit(), symbol[0].isupper(), "(R" not in symbol[2]))
    # dasm lists strings and undefined symbols with a value that means nothing.
    symbols = {name: at for name, at, flags in found if at <= 0xFFFF and not re.search(r'\?|"', flags)}
    if not symbols:
        raise WorkbenchError(f"{path.name!r} holds no symbols; dasm writes them with its -s option.")
    return symbols
