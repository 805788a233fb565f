import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from core.errors import WorkbenchError
from workbench.cli.plugin_option import Plugins, load_plugins
from workbench.cli.terminal import complain, listed, print_table, progress_bar

CORE_GAMES = ["pong", "breakout", "space_invaders", "seaquest", "ms_pacman", "qbert"]


def score(
    sessions: Annotated[list[Path] | None, typer.Argument(help="Session files.")] = None,
    games: Annotated[str | None, typer.Option(help="Game ids or ROM files, with commas between.")] = None,
    methods: Annotated[
        str | None, typer.Option(help="Method ids, with commas between; by default all.")
    ] = None,
    protocol: Annotated[str, typer.Option(help="A protocol's name, or a TOML file.")] = "standard",
    jobs: Annotated[int | None, typer.Option(min=1, help="Cores to use; by default all.")] = None,
    out: Annotated[Path, typer.Option(help="The folder for the leaderboard.")] = Path("results"),
    plugin: Plugins = None,
) -> int:
    """Score methods against the truth, with no display. With no sessions or games, six games are used."""
    from core.files import make_folder, write_atomically
    from core.rom import load_rom
    from core.study.protocol import load_protocol
    from core.study.study import Study
    from oracle.default_tasks import game_tasks
    from sessions.file import load_session
    from workbench.batch.jobs import Record, score_study
    from workbench.batch.leaderboard import leaderboard_rows
    from workbench.explaining import find_method, list_methods
    from workbench.marking import ORACLE

    load_plugins(plugin)
    rules = load_protocol(protocol)
    ids = [find_method(name).id for name in listed(methods)] or [method.id for method in list_methods()]
    roms = [load_rom(game) for game in listed(games) or ([] if sessions else CORE_GAMES)]
    studies = [study for path in sessions or [] for study in load_session(path).studies]
    if not studies and not roms:
        raise WorkbenchError("There is nothing to score: these sessions hold no tasks.")
    make_folder(out)
    records: list[Record] = []
    with progress_bar("Scoring") as progress:
        studies += [
            Study(task) for rom in roms for n in range(rules.states) for task in game_tasks(rom, rules, n)
        ]
        for done, study in enumerate(studies, 1):
            records += score_study(study, [ORACLE, *ids], rules, jobs)
            progress(done / len(studies))

    rows = leaderboard_rows(records)
    board = {"protocol": asdict(rules), "methods": rows, "records": [asdict(record) for record in records]}
    write_atomically(out / "leaderboard.json", json.dumps(board, indent=1).encode())
    cells = [
        [
            row["id"],
            row["form"],
            *("-" if row[m] is None else f"{row[m]:.3f}" for m in "FSM"),
            f"{row['frames']:,.0f}",
        ]
        for row in rows
    ]
    print_table(
        ("method", "form", "F", "S", "M", "frames"), cells, f"{len(studies)} tasks, protocol {rules.name}", 2
    )
    failures = [record for record in records if record.error]
    for record in failures:
        complain(f"{record.method} failed on {record.game}: {record.error}")
    return 1 if failures else 0
