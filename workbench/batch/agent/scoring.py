"""A leaderboard of methods on an agent, with the constant ranking as its control."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from threadpoolctl import threadpool_limits

from core.agent.agent import Agent
from core.agent.loading import load_agent
from core.agent.moment import agent_moment
from core.agent.sources import PluginAgent, plugin_agents
from core.reporting.appendix import Appendix
from core.reporting.leaderboard import Leaderboard
from core.study.method import CONSTANT, ORACLE
from core.support.checks import check_progress, listed, whole_number
from core.support.errors import WorkbenchError
from core.support.files import PathLike
from core.support.progress import Progress, part, quiet
from core.support.threads import thread_count
from core.vcs.console.console import Console
from core.vcs.console.memory import AgentMemory
from core.vcs.rom.rom import Rom, load_rom
from workbench.agent_maps import PIXEL_METHODS, check_suits_pixels
from workbench.batch.agent import analyses
from workbench.batch.agent.sources import SCORED, TRUTHS, WEIGHT_ON, AgentSetting, agent_sources
from workbench.batch.agent.survey import Survey, survey
from workbench.batch.command_lines import command_line
from workbench.batch.export.writing import writable_folder
from workbench.batch.running import check_entrants, score_sources
from workbench.batch.sweeps import read_entry
from workbench.batch.time_limit import checked_limit
from workbench.plugins.by_value import Parcel
from workbench.plugins.loading import code_digest
from workbench.registry import list_methods

_THINGS = {"pixels": "objects", "objects": "objects", "units": "hidden units", "ram": "cells"}
_OUTPUTS = {"action": "the log-odds of its preferred action", "value": "its value"}
_SURVEY_SHARE = 0.3


def score_agent(
    out: PathLike,
    agent: PathLike | Agent | None = None,
    game: PathLike | Rom | None = None,
    *,
    on: str = "pixels",
    output: str = "action",
    layer: str = "",
    methods: Sequence[str] = (),
    states: int = 30,
    episodes: int = 12,
    seed: int = 0,
    jobs: int | None = None,
    time_limit: float | None = None,
    progress: Progress = quiet,
    notify: Callable[[str], None] = lambda _notice: None,
) -> Leaderboard:
    """Score methods on an agent's decisions, as the `agent` command does. It resumes from what `out` holds.

    The row "constant_ranking" is the control: one ranking for all moments, fitted to the truth at 24 others.
    The result's `appendix` sets each method against it, and the truths against each other. A script calls it
    under `if __name__ == "__main__":`, as in `wb.score_agent("results", "rally", methods=["sarfa"])`.

    Args:
        out: The folder for the leaderboard, its records and its report.
        agent: As for `wb.load_agent`; by default the one for Rally.
        game: An id or a ROM, if the agent does not say what it plays.
        on: The causes. "pixels" and "objects" are scored against the redraw truth, "ram" against the RAM
            truth, and "units" against each unit's mean effect at the levels that it takes in play.
        output: "action" for the log-odds of the action that the agent prefers, or "value".
        layer: For "units": its name; by default the last before the actions.
        methods: Ids, with any settings as for `run_leaderboard`; by default all that suit the causes.
        states: How many moments are scored, each from a game of its own.
        episodes: Of the closed-loop truth, for each object; 0 leaves it out.
        seed: Picks the moments, and seeds the methods.
        jobs: How many run at once; by default one for each core.
        time_limit: The seconds that a method may take on one moment; by default an hour.
        progress: Called with the share done.
        notify: Called with each notice, such as that the run resumes.
    """
    check_progress(progress)
    methods, player = listed(methods), load_agent("rally" if agent is None else agent, game)
    given = locals() | {"agent": player.source or player.name}
    setting = _setting(player, game, on, output, layer)
    protocol, ids = setting.protocol(states, seed), _methods(methods, on)
    check_entrants(ids, protocol)
    whole_number(episodes, "The number of episodes", 0, 1000)
    thread_count(jobs)
    checked_limit(time_limit)
    cache = writable_folder(writable_folder(out) / "cache")
    with threadpool_limits(1):  # More threads would change sums, and so the results.
        found = survey(setting, seed, episodes, cache, part(progress, 0, _SURVEY_SHARE))
    return score_sources(
        out,
        agent_sources(setting, found.ranking, states),
        ids,
        protocol,
        jobs,
        progress=part(progress, _SURVEY_SHARE, 1),
        notify=notify,
        time_limit=time_limit,
        command=command_line("agent", score_agent, given),
        finish=lambda board: _finished(board, setting, found),
        references=(ORACLE, CONSTANT),
    )


def _setting(agent: Agent, game: PathLike | Rom | None, on: str, output: str, layer: str) -> AgentSetting:
    if game is None and not agent.game:
        raise WorkbenchError(f"The agent {agent.name} does not say what it plays, so name the game after it.")
    code = code_digest(PluginAgent(agent.source).code) if agent.source in plugin_agents() else ""
    parcel = replace(
        Parcel.of(agent, "The agent"), digest=repr((agent.digest, agent.name, agent.network, code))
    )
    setting = AgentSetting(parcel, load_rom(agent.game if game is None else game), on, output, layer)
    setting.task(agent_moment(agent, Console(setting.rom), AgentMemory()))  # It refuses what is wrong.
    return setting


def _methods(named: Sequence[str], on: str) -> list[str]:
    """The named ones, checked. Or else all that suit the causes, and the user's own."""
    ids = [each for each in named if each not in (ORACLE, CONSTANT)]
    for method, _ in map(read_entry, ids):
        if method.form == "graph":
            raise WorkbenchError(f"An agent decides in one step, so {method.id} has no graph to find.")
        if on == "pixels":
            check_suits_pixels(method)
    if named:
        return ids or ["random"]
    maps = [each for each in list_methods(vision=on == "pixels") if each.form == "map"]
    suiting = {
        "pixels": PIXEL_METHODS,
        "objects": [each.id for each in maps if each.tradition == "attribution"],
    }.get(on, [each.id for each in maps if each.id != "field_potentials"])  # It needs long recordings.
    return [each.id for each in maps if each.id in suiting or each.tradition in ("control", "custom")]


def _finished(board: Leaderboard, setting: AgentSetting, found: Survey) -> Leaderboard:
    """With its appendix, and without what concerns only games."""
    seed, truth, things, name = (
        board.protocol.seed,
        TRUTHS[setting.on],
        _THINGS[setting.on],
        setting.agent.name,
    )
    parts = [analyses.against_the_control(board, truth, things, of_pixels=setting.on == "pixels")]
    if setting.by_object:
        parts.append(analyses.when_it_matters(board))
    if setting.on == "pixels":
        parts += analyses.first_maps(board, setting.moment(seed, SCORED, 0), setting.output)
    parts.append(analyses.redraw_against_ram(found, seed))
    if found.closed_loop.episodes:
        parts.append(analyses.redraw_against_closed_loop(found, seed))
    causes, summed = (
        ("pixels", " Its weights are summed by object.") if setting.on == "pixels" else (things, "")
    )
    asked = (
        f"The agent {name} plays, and each method is asked which {causes} decide {_OUTPUTS[setting.output]}."
        f"{summed} The control is a constant ranking of the {things}, fitted to the truth at "
        f"{len(found.moments)} other moments."
    )
    note = f"The agent {name} is scored against the {truth} truth. A frame is one pass of its network."
    note += " Nearly any swap of units changes the output, so S says little." * (setting.on == "units")
    rows = [
        replace(row, beside={key: mean for key, mean in row.beside.items() if not key.startswith(WEIGHT_ON)})
        for row in board.methods
    ]
    return replace(board, methods=tuple(rows), gaps=(), appendix=Appendix(asked, note, "", tuple(parts)))
