"""The commands that make a leaderboard: `score`, and `pack` and `score-pack` for other programs."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Context, Option

from core.support.errors import WorkbenchError
from workbench.cli.options import (
    Games,
    Jobs,
    Out,
    Plugins,
    PolicyName,
    ProtocolName,
    Roms,
    Seed,
    Sessions,
    States,
    TimeLimit,
    listed,
    load_plugins,
)
from workbench.cli.rom_options import RomOptions, with_rom_options
from workbench.cli.terminal import FAILURES_SHOWN, complain, if_interrupted, print_table, progress_bar

if TYPE_CHECKING:
    from core.reporting.leaderboard import Leaderboard
    from core.vcs.rom.rom import Rom

Outputs = Annotated[
    str | None,
    Option(metavar="A,B", help="What to explain: position, content, ram, score, or a plug-in's outputs."),
]


@with_rom_options
def score(
    context: Context,
    sessions: Sessions = None,
    games: Games = None,
    methods: Annotated[
        str | None,
        Option(
            metavar="A,B",
            help="Method ids; by default all. Settings follow after colons, as in occlusion:donors=8:seed=1.",
        ),
    ] = None,
    against: Annotated[
        str | None,
        Option(
            metavar="RUN",
            help="'claims', 'standard', 'published' or a run's folder. Runs only --methods, on that run's"
            " tasks, and places them among its rows.",
        ),
    ] = None,
    budgets: Annotated[
        str | None, Option(metavar="N,M", help="Run each method at each: frames, or under 'claims' runs.")
    ] = None,
    seeds: Annotated[
        str | None, Option(metavar="N,M", help="Run each method with each, on the same tasks.")
    ] = None,
    protocol: ProtocolName = "standard",
    states: States = None,
    seed: Seed = None,
    outputs: Outputs = None,
    policy: PolicyName = None,
    jobs: Jobs = None,
    time_limit: TimeLimit = None,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="A Dask scheduler to run on.")] = None,
    rom: Roms = None,
    plugin: Plugins = None,
    out: Out = Path("results"),
    *,
    run_as: RomOptions,
) -> int:
    """Score methods against the truth, with no display.

    With no sessions or games, it takes one state of each of six games, or under 'published' of all 42.
    """
    from core.study.protocol import load_protocol
    from workbench.batch.failures import summaries
    from workbench.batch.running import run_leaderboard

    load_plugins(plugin)
    # Once it is typed, even the default must agree with the earlier run.
    typed = against and getattr(context.get_parameter_source("protocol"), "name", "") != "DEFAULT"
    chosen, roms = _load(games, rom, run_as)
    with if_interrupted("Stopped; the same command resumes the run."), progress_bar("Scoring") as progress:
        board = run_leaderboard(
            out,
            sessions=sessions or (),
            games=chosen,
            methods=listed(methods),
            against=against,
            budgets=_numbers(budgets, "--budgets"),
            seeds=_numbers(seeds, "--seeds"),
            protocol=load_protocol(protocol) if typed else protocol,
            states=states,
            seed=seed,
            outputs=listed(outputs),
            policy=policy,
            roms=roms,
            jobs=jobs,
            scheduler=scheduler,
            time_limit=time_limit,
            progress=progress,
            notify=complain,
        )
    print_ranking(board, out)
    complain(*summaries(board.failures)[:FAILURES_SHOWN])
    if board.failures:
        complain(f"A failed task counts as 0. Every failure is listed in {out / 'leaderboard.md'}.")
    return 1 if board.failures else 0


def _numbers(text: str | None, option: str) -> list[int]:
    try:
        return [int(word) for word in listed(text)]
    except ValueError:
        raise WorkbenchError(f"{option} takes whole numbers, joined by commas, not {text!r}.") from None


def _load(games: str | None, roms: list[Path] | None, run_as: RomOptions) -> "tuple[list[Rom], list[Rom]]":
    """The ROMs of `--games`, and those of `--rom`."""
    if not games and not roms:
        run_as.refuse()
    return run_as.load_all(listed(games)), [run_as.load(rom) for rom in roms or ()]


def print_ranking(board: "Leaderboard", out: Path) -> None:
    from core.reporting.claim_tables import claim_tables
    from core.reporting.exhibit import MEASURES
    from workbench.batch.export.claim_text import in_brief
    from workbench.batch.export.comparison import COMPARISON_KEY, comparison_tables
    from workbench.batch.export.markdown import ranking

    if board.protocol.by_claim:
        print(f"{board.summary}.")
        if any(row.runs is not None for row in board.claims):
            print("Marks at each budget, in runs, with the interval at the largest.")
        if len({task.state for task in board.tasks}) == 1:
            print("One state tells nothing of how states vary, so each interval is the mark's whole range.")
        tables = claim_tables(board.claims)
        if asked := {each.claim for each in board.differences}:
            tables = [each for each in tables if each.claim in asked]
        for table in [
            each for each in tables if any(it.last.role == "method" for it in each.lines)
        ] or tables:
            headings, *rows = in_brief(table)
            print_table(headings, rows, f"\n{table.claim} ({table.mark}): {table.question}", text_columns=2)
    else:
        headings, *rows = ranking(board)
        for letter, word in MEASURES.items():  # A terminal has no room for the words.
            headings = [each.replace(word.lower(), letter) for each in headings]
        print_table(headings, rows, board.summary, text_columns=3)
        print("F is faithfulness, S sufficiency and M minimality; 1 is best.")
    for title, (headings, *rows) in comparison_tables(board).items():
        print_table(headings, rows, f"\n{title}", text_columns=1)
    if board.differences:
        print(COMPARISON_KEY)
    print(*filter(None, [board.caution, f"Written to {out}."]), sep="\n")


@with_rom_options
def pack(
    sessions: Sessions = None,
    games: Games = None,
    protocol: ProtocolName = "standard",
    states: States = None,
    seed: Seed = None,
    outputs: Outputs = None,
    policy: PolicyName = None,
    rom: Roms = None,
    plugin: Plugins = None,
    lag: Annotated[int, Option(min=1, metavar="N", help="The lag of the true graphs, in frames.")] = 1,
    out: Annotated[Path, Option(metavar="DIR", help="The folder for the pack.")] = Path("pack"),
    *,
    run_as: RomOptions,
) -> None:
    """Export tasks and truths, for other programs to explain.

    'score-pack' then scores their explanations. For a blind contest, use '--protocol claims' and a
    private seed, and keep truths.h5.
    """
    from sessions.packs import PackedTask
    from workbench.batch.packs.exporting import export_pack

    load_plugins(plugin)
    chosen, roms = _load(games, rom, run_as)
    with if_interrupted("Stopped."), progress_bar("Packing") as progress:
        tasks = export_pack(
            out,
            sessions=sessions or (),
            games=chosen,
            protocol=protocol,
            states=states,
            seed=seed,
            outputs=listed(outputs),
            policy=policy,
            roms=roms,
            lag=lag,
            progress=progress,
            notify=complain,
        )
    rows = []
    for task in tasks:
        lag_of = task.truth.lag if isinstance(task, PackedTask) else task.problem.claim == "wiring"
        rows.append([task.id, f"the other cells, at lag {lag_of:d}" if lag_of else task.origin.output])
    print_table(["task", "output"], rows, text_columns=2)
    print(f"Written to {out}.")


def score_pack(
    pack: Annotated[Path, Argument(metavar="PACK", help="A folder that 'pack' has made, or its truths.h5.")],
    explanations: Annotated[
        list[Path], Argument(metavar="FILE", help="CSV, JSON or NPZ files, one for each method.")
    ],
    out: Annotated[Path, Option(metavar="DIR", help="The folder for the leaderboard.")] = Path(
        "pack-results"
    ),
    rom: Annotated[
        list[Path] | None,
        Option(
            metavar="FILE", help="A ROM that is not found, to mark circuits and variables. May be repeated."
        ),
    ] = None,
) -> None:
    """Score explanations from any program against a pack."""
    from workbench.batch.packs import scoring

    with if_interrupted("Stopped."), progress_bar("Scoring") as progress:
        board = scoring.score_pack(
            pack, explanations, out, roms=rom or (), progress=progress, notify=complain
        )
    print_ranking(board, out)
