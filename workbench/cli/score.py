from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from workbench.cli.plugin_option import Plugins, load_plugins
from workbench.cli.terminal import complain, listed, print_table, progress_bar

if TYPE_CHECKING:
    from core.study.leaderboard import Leaderboard

Sessions = Annotated[list[Path] | None, typer.Argument(help="Session files, or folders of them.")]
Games = Annotated[
    str | None, typer.Option(help="Game ids or ROM files, with commas between; or core (6) or study (42).")
]
ProtocolName = Annotated[str, typer.Option(help="standard, published, or a TOML file.")]
States = Annotated[int | None, typer.Option(min=1, help="States per game; by default the protocol's.")]
Roms = Annotated[list[Path] | None, typer.Option(help="The ROM of some sessions. Give it once for each.")]

_FAILURES_SHOWN = 20


def score(
    sessions: Sessions = None,
    games: Games = None,
    methods: Annotated[
        str | None, typer.Option(help="Method ids, with commas between; by default all.")
    ] = None,
    protocol: ProtocolName = "standard",
    states: States = None,
    jobs: Annotated[int | None, typer.Option(min=1, help="Cores to use; by default all.")] = None,
    scheduler: Annotated[str | None, typer.Option(help="The address of a Dask scheduler to run on.")] = None,
    rom: Roms = None,
    plugin: Plugins = None,
    out: Annotated[Path, typer.Option(help="The folder for the leaderboard. A run resumes from it.")] = Path(
        "results"
    ),
) -> int:
    """Score methods against the truth, with no display.

    With no sessions or games, it takes one state of each of six games, or under `published` of all 42.
    """
    from workbench.batch.running import run_leaderboard

    load_plugins(plugin)
    with progress_bar("Scoring") as progress:
        board = run_leaderboard(
            out,
            sessions=sessions or (),
            games=listed(games),
            methods=listed(methods),
            protocol=protocol,
            states=states,
            roms=rom or (),
            jobs=jobs,
            scheduler=scheduler,
            progress=progress,
            notify=complain,
        )
    print_ranking(board, out)
    for record in board.failures[:_FAILURES_SHOWN]:
        complain(f"{record.method} failed on {record.origin.session or record.origin.game}: {record.error}")
    if len(board.failures) > _FAILURES_SHOWN:
        complain(f"All {len(board.failures)} failures are listed in {out / 'leaderboard.md'}.")
    return 1 if board.failures else 0


def print_ranking(board: "Leaderboard", out: Path) -> None:
    from workbench.batch.writing import ranking

    headings, *rows = ranking(board)
    print_table(headings, rows, board.summary, text_columns=3)
    print(f"Written to {out}.")
