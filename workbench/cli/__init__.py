"""The `vcs-workbench` command. Each subcommand is a function, listed here in `COMMANDS`.

Their modules import what is slow inside the functions, so that `--help` answers at once. `options` and
`terminal` hold what they share. Start with `main`, and then `games` for the shortest commands.
"""

import sys
from collections.abc import Callable
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated

import typer

import workbench
from core.support.errors import WorkbenchError, unknown_name
from workbench.cli.agent import agent
from workbench.cli.chip import chip
from workbench.cli.crosscheck import crosscheck
from workbench.cli.dataset import dataset
from workbench.cli.explain import explain
from workbench.cli.games import games, labels, record
from workbench.cli.help import Command
from workbench.cli.methods import methods
from workbench.cli.rom_options import FLAGS
from workbench.cli.score import pack, score, score_pack
from workbench.cli.terminal import complain
from workbench.cli.units import units
from workbench.cli.window import open_window

BAD_INPUT, INTERRUPTED = 2, 130

COMMANDS: dict[str, Callable[..., int | None]] = {
    "open": open_window,
    "record": record,
    "explain": explain,
    "score": score,
    "pack": pack,
    "score-pack": score_pack,
    "dataset": dataset,
    "games": games,
    "methods": methods,
    "crosscheck": crosscheck,
    "labels": labels,
    "units": units,
    "chip": chip,
    "agent": agent,
}

app = typer.Typer(
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for name, command in COMMANDS.items():
    app.command(name, cls=Command)(command)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"vcs-workbench {workbench.__version__}")
        raise typer.Exit


@app.callback()
def _before_any_command(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Explanations of Atari 2600 games, beside the exact truth.

    With a game, a ROM, a session or nothing in place of a command, the window opens.
    """


def main(arguments: list[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        command, *rest = words = with_command(arguments)
        if command == "open" and len(rest) <= 1 and not "".join(rest).startswith("-"):
            return open_window(target=rest[0] if rest else None)  # Typer's parser is slow to import.
        return app(words, prog_name="vcs-workbench", standalone_mode=False) or 0
    except WorkbenchError as error:
        complain(str(error))
    except typer.TyperException as error:
        complain(error.format_message())
    except typer.Abort:
        return INTERRUPTED
    return BAD_INPUT


def with_command(arguments: list[str]) -> list[str]:
    """Supply the "open" that may be left out, unless the first word is a command misspelt."""
    first = arguments[0] if arguments else ""
    if first in COMMANDS or (
        first.startswith("-") and not first.startswith(("--plugin", "--power-on", *FLAGS))
    ):
        return arguments
    misspelt = not first.startswith("-") and get_close_matches(first.casefold(), COMMANDS, cutoff=0.75)
    if misspelt and not Path(first).is_file():
        raise unknown_name("command", first, COMMANDS)
    return ["open", *arguments]
