"""The `open` command, which is all that imports the window."""

from importlib import import_module
from typing import Annotated

from typer import Argument, Option

from core.support.errors import WorkbenchError
from workbench.cli.options import Plugins, load_plugins
from workbench.cli.rom_options import RomOptions, with_rom_options


@with_rom_options
def open_window(
    target: Annotated[
        str | None, Argument(metavar="TARGET", help="A game id, a ROM file or a session.")
    ] = None,
    plugin: Plugins = None,
    power_on: Annotated[bool, Option("--power-on", help="Stop before the first instruction.")] = False,
    *,
    run_as: RomOptions,
) -> int:
    """Open the window. The word 'open' may be left out."""
    from sessions.file import is_session

    if target is None or is_session(target):
        run_as.refuse()
        if power_on:
            raise WorkbenchError("--power-on needs a game or a ROM; a session starts where it was saved.")
    load_plugins(plugin)
    chosen = run_as.keywords | ({"power_on": True} if power_on else {})
    return import_module("workbench.app.launch").launch(target, **chosen)
