"""The `open` command, which is all that imports the window."""

from importlib import import_module
from typing import Annotated

from typer import Argument

from workbench.cli.options import Plugins, load_plugins
from workbench.cli.rom_options import RomOptions, with_rom_options


@with_rom_options
def open_window(
    target: Annotated[
        str | None, Argument(metavar="TARGET", help="A game id, a ROM file or a session.")
    ] = None,
    plugin: Plugins = None,
    *,
    run_as: RomOptions,
) -> int:
    """Open the window. The word 'open' may be left out."""
    from sessions.file import is_session

    if target is None or is_session(target):
        run_as.refuse()
    load_plugins(plugin)
    return import_module("workbench.app.launch").launch(target, **run_as.keywords)
