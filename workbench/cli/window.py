from importlib import import_module
from typing import Annotated

import typer

from workbench.cli.plugin_option import Plugins, load_plugins


def open_window(
    target: Annotated[str | None, typer.Argument(help="A game id, a ROM file or a session.")] = None,
    plugin: Plugins = None,
) -> int:
    """Open the window. The word "open" may be left out."""
    load_plugins(plugin)
    return import_module("workbench.app.launch").launch(target)
