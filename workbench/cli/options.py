"""The arguments and options that several commands have, so that each means the same everywhere."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from signal import SIG_DFL, SIGINT, default_int_handler, getsignal, signal
from threading import current_thread, main_thread
from typing import Annotated

from typer import Argument, Option

Game = Annotated[str, Argument(metavar="GAME", help="A game id or a ROM file.")]
Sessions = Annotated[
    list[Path] | None, Argument(metavar="SESSION", help="Session files, or folders of them.")
]
Games = Annotated[
    str | None,
    Option(
        metavar="A,B",
        help="Game ids or ROM files. 'study' stands for the published study's 42 games, 'core' for six of"
        " them, and 'others' for the rest; 'test' for 62 games outside it; and 'generated' for cartridges"
        " with a planted circuit, such as generated-7.",
    ),
]
Methods = Annotated[str | None, Option(metavar="A,B", help="Method ids; by default all.")]
ProtocolName = Annotated[
    str, Option(metavar="NAME", help="'standard', 'claims', 'published' or a TOML file.")
]
States = Annotated[int | None, Option(min=1, metavar="N", help="States per game; by default the protocol's.")]
Seed = Annotated[
    int | None, Option(min=0, max=2**32 - 1, metavar="N", help="Picks the tasks; by default the protocol's.")
]
PolicyName = Annotated[
    str | None, Option(metavar="NAME", help="A plug-in's policy, or agent:NAME, in place of chance.")
]
Out = Annotated[Path, Option(metavar="DIR", help="The folder for the leaderboard. A run resumes from it.")]
Jobs = Annotated[int | None, Option(min=1, max=1024, metavar="N", help="Cores to use; by default all.")]
TimeLimit = Annotated[
    float | None,
    Option(
        metavar="SECONDS",
        help="How long a method may take on one state or unit before it fails there; 'inf' for no limit."
        " By default an hour, and more for long horizons.",
    ),
]
Roms = Annotated[
    list[Path] | None, Option(metavar="FILE", help="A session's ROM, if it is not found. May be repeated.")
]
Plugins = Annotated[
    list[Path] | None, Option(metavar="FILE", help="A Python file with methods of your own. May be repeated.")
]


def listed(text: str | None) -> list[str]:
    """The distinct names in an option such as `--games a,b`."""
    return list(dict.fromkeys(name.strip() for name in (text or "").split(",") if name.strip()))


def load_plugins(files: list[Path] | None) -> None:
    for file in files or []:
        from workbench.plugins.loading import load_plugin

        with killed_by_interrupt():
            load_plugin(file)


@contextmanager
def killed_by_interrupt() -> Iterator[None]:
    """For users' code in this process, while nothing can be lost: Python sees no Ctrl+C during a C call."""
    usual = current_thread() is main_thread() and getsignal(SIGINT) is default_int_handler
    if usual:
        signal(SIGINT, SIG_DFL)
    try:
        yield
    finally:
        if usual and getsignal(SIGINT) is SIG_DFL:
            signal(SIGINT, default_int_handler)
