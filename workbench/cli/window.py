from importlib import import_module
from typing import Annotated

import typer


def open_window(
    target: Annotated[str | None, typer.Argument(help="A game id, a ROM file or a session.")] = None,
) -> int:
    """Open the window. The word "open" may be left out."""
    return import_module("workbench.app.launch").launch(target)
