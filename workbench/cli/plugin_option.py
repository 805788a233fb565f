"""`--plugin`, for every command that runs or lists methods."""

from pathlib import Path
from typing import Annotated

import typer

Plugins = Annotated[
    list[Path] | None,
    typer.Option("--plugin", help="A Python file with methods of your own. Give it once for each file."),
]


def load_plugins(files: list[Path] | None) -> None:
    for file in files or []:
        from workbench.plugins import load_plugin

        load_plugin(file)
