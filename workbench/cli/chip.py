"""The `chip` command: the battery of methods on the 6502's transistors."""

from pathlib import Path
from typing import Annotated

from typer import Option

from workbench.cli.options import Jobs, Methods, Out, Plugins, TimeLimit, listed, load_plugins
from workbench.cli.score import print_ranking
from workbench.cli.terminal import FAILURES_SHOWN, complain, if_interrupted, print_table, progress_bar


def chip(
    games: Annotated[
        str | None,
        Option(
            metavar="A,B", help="Game ids or ROM files; by default donkey_kong, space_invaders and pitfall."
        ),
    ] = None,
    netlist: Annotated[
        Path | None, Option(metavar="FOLDER", help="The three files of visual6502, in place of a download.")
    ] = None,
    demo: Annotated[
        str | None,
        Option(metavar="NAME", help="'adder', 'latch' or 'counter': a small netlist that needs no download."),
    ] = None,
    methods: Methods = None,
    against: Annotated[
        str | None,
        Option(
            metavar="RUN",
            help="'chip' or a run's folder, among whose rows to place --methods.",
        ),
    ] = None,
    states: Annotated[int, Option(min=1, max=1000, metavar="N", help="Moments of each game.")] = 4,
    nodes: Annotated[int, Option(min=2, metavar="N", help="How many nodes, at random, are causes.")] = 256,
    seed: Annotated[int, Option(min=0, max=2**32 - 1, metavar="N", help="Picks the moments and nodes.")] = 0,
    jobs: Jobs = None,
    time_limit: TimeLimit = None,
    plugin: Plugins = None,
    out: Out = Path("chip-results"),
) -> int:
    """Score methods on the 6502's transistors.

    The netlist is downloaded on first use. It is from www.visual6502.org, under CC BY-NC-SA 3.0, which
    forbids commercial use.

    Lesioning every transistor takes minutes a game, however few the methods, states and nodes. --against
    leaves that out, with the other analyses.
    """
    from workbench.batch.chip.battery import run_chip_battery
    from workbench.batch.export.markdown import analysis_scores
    from workbench.batch.failures import summaries

    load_plugins(plugin)
    with if_interrupted("Stopped; the same command resumes the run."), progress_bar("Scoring") as progress:
        board = run_chip_battery(
            out,
            games=listed(games),
            netlist=netlist,
            demo=demo,
            methods=listed(methods),
            against=against,
            states=states,
            nodes=nodes,
            seed=seed,
            jobs=jobs,
            time_limit=time_limit,
            progress=progress,
            notify=complain,
        )
    headings, *rows = ([title, *scores] for title, _truth, *scores in analysis_scores(board))
    print_table(headings, rows, "Analyses", text_columns=2)
    print()
    print_ranking(board, out)
    complain(*summaries(board.failures)[:FAILURES_SHOWN])
    return 1 if board.failures else 0
