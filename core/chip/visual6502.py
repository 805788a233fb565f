"""The 6502's netlist. Its licence keeps it out of this package, so it is fetched on first use, or given."""

import hashlib
import logging
import os
from functools import lru_cache
from pathlib import Path

from core.chip.netlist import Netlist
from core.chip.parsing import FILES, parse_netlist, read_files
from core.support.downloads import Download
from core.support.errors import WorkbenchError
from core.support.files import PathLike
from core.support.progress import Progress, quiet
from core.support.user_folders import cache_path

COMMIT = "d8ecc129b34e0eaf320e0400fcf33329475bdb1e"
ADDRESS = f"https://raw.githubusercontent.com/trebonian/visual6502/{COMMIT}"
MIRROR_VARIABLE = "VCS_WORKBENCH_NETLIST_URL"
"""The environment variable that names another address with the same files."""
SHA256 = {
    "segdefs.js": "52bec71bdee12e8bca8bffb15753a9472b17c3e69878f1bb1fc8881ca7356e2e",
    "transdefs.js": "d49b4a9b3c4969048ca6a82d5c2338d3699fb96cee25b34e85630854cd8443d2",
    "nodenames.js": "82d676dabc3e190a50c1ac41b44c0e30c5d0a4675d30827333427ae67eefdf37",
}
CREDIT = (
    "The 6502's netlist is from www.visual6502.org, and its original author is Greg James. "
    "Transistors and geometry: © 2010 Greg James, Brian Silverman and Barry Silverman, under CC BY-NC-SA 3.0 "
    "(http://creativecommons.org/licenses/by-nc-sa/3.0/), which forbids commercial use and asks for credit "
    "and the same terms on what is made of them. "
    "Names of nodes: © 2010 Brian Silverman, Barry Silverman, Ed Spittles and Segher Boessenkool, "
    "under the MIT licence."
)

NetlistSource = Netlist | PathLike | None
log = logging.getLogger("vcs_workbench.netlist")


def load_netlist(source: NetlistSource = None, *, progress: Progress = quiet) -> Netlist:
    """The 6502 of visual6502. Its `credit` has its authors and its terms, which forbid commercial use.

    `wb.load_netlist()` downloads 1.4 MB the first time, and keeps them in the user's cache.

    Args:
        source: A folder with segdefs.js, transdefs.js and nodenames.js, to use in place of a download.
        progress: Called with the share of a download that is done.
    """
    if isinstance(source, Netlist):
        return source
    if source is None and not is_fetched():
        _download().fetch(progress)
        log.warning(CREDIT)
    return _parse(*_checked_files(cache_folder() if source is None else source))


def cache_folder() -> Path:
    return cache_path() / f"visual6502-{COMMIT[:7]}"


def is_fetched() -> bool:
    """Whether `load_netlist()` needs no download."""
    return _download().is_done


def _checked_files(folder: PathLike) -> tuple[bytes, ...]:
    """One wrong digit would still parse, and make another chip."""
    files = read_files(folder)
    for name, data in files.items():
        if hashlib.sha256(data).hexdigest() != SHA256[name]:
            raise WorkbenchError(
                f"{name!r} in {os.fspath(folder)!r} is damaged, cut short or not the file of "
                f"visual6502's commit {COMMIT[:7]}."
            )
    return tuple(files.values())


@lru_cache(1)
def _parse(*contents: bytes) -> Netlist:
    return parse_netlist(dict(zip(FILES, contents, strict=True)), "6502", CREDIT)


def _download() -> Download:
    address = os.environ.get(MIRROR_VARIABLE) or ADDRESS
    otherwise = "name a folder with the three files of visual6502"
    return Download("the 6502's netlist", address, SHA256, cache_folder(), otherwise)
