"""The `agent` command: methods scored on the decisions of an agent."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from workbench.cli.options import Jobs, Methods, Out, Plugins, TimeLimit, listed, load_plugins
from workbench.cli.score import print_ranking
from workbench.cli.terminal import FAILURES_SHOWN, complain, if_interrupted, print_table, progress_bar


def agent(
    agent: Annotated[
        str,
        Argument(metavar="AGENT", help="An agent's name or file. The one for Rally comes with the install."),
    ] = "rally",
    game: Annotated[
        str | None, Argument(metavar="GAME", help="An id or a ROM file, if the agent does not say.")
    ] = None,
    on: Annotated[
        str, Option(metavar="CAUSES", help="What methods weigh: 'pixels', 'objects', 'units' or 'ram'.")
    ] = "pixels",
    output: Annotated[str, Option(metavar="NAME", help="What they explain: 'action' or 'value'.")] = "action",
    layer: Annotated[
        str, Option(metavar="NAME", help="The layer of the units; by default the last before the actions.")
    ] = "",
    methods: Methods = None,
    states: Annotated[int, Option(min=1, max=1000, metavar="N", help="Moments of play to score.")] = 30,
    episodes: Annotated[
        int, Option(min=0, max=1000, metavar="N", help="Episodes of the closed-loop truth; 0 leaves it out.")
    ] = 12,
    seed: Annotated[int, Option(min=0, max=2**32 - 1, metavar="N", help="Picks the moments.")] = 0,
    jobs: Jobs = None,
    time_limit: TimeLimit = None,
    plugin: Plugins = None,
    out: Out = Path("agent-results"),
) -> int:
    """Score methods on the decisions of an agent, beside a constant ranking."""
    from workbench.batch.agent.scoring import score_agent
    from workbench.batch.export.markdown import analysis_scores
    from workbench.batch.failures import summaries

    load_plugins(plugin)
    with if_interrupted("Stopped; the same command resumes the run."), progress_bar("Scoring") as progress:
        board = score_agent(
            out,
            agent,
            game,
            on=on,
            output=output,
            layer=layer,
            methods=listed(methods),
            states=states,
            episodes=episodes,
            seed=seed,
            jobs=jobs,
            time_limit=time_limit,
            progress=progress,
            notify=complain,
        )
    headings, *rows = analysis_scores(board)
    print_table(headings[:-1], [row[:-1] for row in rows], "Analyses", text_columns=3)
    print()
    print_ranking(board, out)
    complain(*summaries(board.failures)[:FAILURES_SHOWN])
    return 1 if board.failures else 0
