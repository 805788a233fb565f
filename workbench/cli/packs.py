from pathlib import Path
from typing import Annotated

import typer

from workbench.cli.score import Games, ProtocolName, Roms, Sessions, States, print_ranking
from workbench.cli.terminal import complain, listed, print_table, progress_bar


def pack(
    sessions: Sessions = None,
    games: Games = None,
    protocol: ProtocolName = "standard",
    states: States = None,
    rom: Roms = None,
    lag: Annotated[int, typer.Option(min=1, help="The lag of the true graphs, in frames.")] = 1,
    out: Annotated[Path, typer.Option(help="The folder for the pack.")] = Path("pack"),
) -> None:
    """Export tasks with their truths, so that other programs can be scored with no ROM."""
    from workbench.batch.packs.exporting import export_pack

    with progress_bar("Packing") as progress:
        tasks = export_pack(
            out,
            sessions=sessions or (),
            games=listed(games),
            protocol=protocol,
            states=states,
            roms=rom or (),
            lag=lag,
            progress=progress,
            notify=complain,
        )
    graph = f"the other cells, at lag {tasks[-1].truth.lag}"
    rows = [[task.id, task.origin.output if task.form == "map" else graph] for task in tasks]
    print_table(["task", "output"], rows, text_columns=2)
    print(f"Written to {out}.")


def score_pack(
    pack: Annotated[Path, typer.Argument(help="A folder that `pack` has made.")],
    explanations: Annotated[list[Path], typer.Argument(help="CSV, JSON or NPZ files, one for each method.")],
    out: Annotated[Path, typer.Option(help="The folder for the leaderboard.")] = Path("pack-results"),
) -> None:
    """Score explanations made by any other program against a pack. It needs no ROM."""
    from workbench.batch.packs import marking

    print_ranking(marking.score_pack(pack, explanations, out, notify=complain), out)
