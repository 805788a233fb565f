"""A run of the battery: the lesions, the other analyses, and a leaderboard whose appendix holds them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from threadpoolctl import threadpool_limits

from core.chip.demos import demo_netlist
from core.chip.simulator import Stuck
from core.chip.visual6502 import NetlistSource, is_fetched, load_netlist
from core.reporting.appendix import Analysis, Appendix
from core.reporting.leaderboard import Leaderboard, load_leaderboard, shipped_leaderboards
from core.study.protocol import Protocol
from core.support.checks import check_progress, listed, whole_number
from core.support.errors import WorkbenchError
from core.support.files import PathLike
from core.support.progress import Progress, part, quiet
from core.support.threads import thread_count
from core.vcs.rom.rom import Rom, load_rom
from resources.study import expand_groups
from workbench.batch.against import EarlierRun
from workbench.batch.agreement import rank_agreement
from workbench.batch.cache import keep_plain, read_plain
from workbench.batch.chip.analyses import ANALYSES, Bench
from workbench.batch.chip.lesion_counts import PAPERS_GAMES, LesionVerdicts, lesion_analysis, lesion_verdicts
from workbench.batch.chip.sources import USUAL_NODES, Behaviour, chip_protocol, chip_sources
from workbench.batch.command_lines import command_line
from workbench.batch.export.writing import writable_folder
from workbench.batch.running import check_entrants, score_sources
from workbench.batch.time_limit import checked_limit

_ANALYSED = "space_invaders"
"""As in the paper."""
_KINDS: tuple[Stuck, ...] = ("off", "on")
_SHORT_CREDIT = "Netlist: Greg James, Brian and Barry Silverman, www.visual6502.org, CC BY-NC-SA 3.0."


def run_chip_battery(
    out: PathLike,
    *,
    games: Sequence[PathLike | Rom] = (),
    netlist: NetlistSource = None,
    demo: str | None = None,
    methods: Sequence[str] = (),
    against: PathLike | None = None,
    states: int = 4,
    nodes: int = USUAL_NODES,
    seed: int = 0,
    jobs: int | None = None,
    time_limit: float | None = None,
    progress: Progress = quiet,
    notify: Callable[[str], None] = lambda _notice: None,
) -> Leaderboard:
    """Score methods on the 6502's transistors, as the `chip` command does. It resumes from what `out` holds.

    The result's `appendix` has the analyses of Jonas and Kording (2017), each with its score. Like
    `run_leaderboard`, a script calls it under `if __name__ == "__main__":`.

    Args:
        out: The folder for the leaderboard, its records and its report.
        games: Ids or ROM files; by default Donkey Kong, Space Invaders and Pitfall.
        netlist: A folder with the three files of visual6502. By default they are downloaded.
        demo: "adder", "latch" or "counter", to study in place of the 6502. It needs no download.
        methods: Ids for the leaderboard; by default all.
        against: "chip", or a run's folder. Only `methods` are then run, and are placed among its rows. The
            analyses, which take most of the time, are left out.
        states: How many moments of each game.
        nodes: How many gate nodes and pins, drawn at random, are the leaderboard's causes.
        seed: Picks the moments and the nodes, and seeds the methods.
        jobs: How many cores to use; by default all.
        time_limit: The seconds that a method may take on one state; by default an hour.
        progress: Called with the share done.
        notify: Called with each notice, such as the netlist's credit and terms.

    Example:
        board = wb.run_chip_battery("latch", demo="latch", methods=["occlusion"], states=1, jobs=1)
        {each.title: each.score for each in board.appendix.analyses}
    """
    check_progress(progress)
    games, methods = listed(games), listed(methods)
    given = locals() | {"netlist": None}  # Any folder that is accepted holds the same files.
    nodes, cores = whole_number(nodes, "The number of nodes", 2, 10_000), thread_count(jobs)
    behaviours = _behaviours(games, netlist, demo)
    # Bad options are refused before any download.
    check_entrants(methods, chip_protocol(behaviours[0], nodes, states, seed))
    checked_limit(time_limit)
    if earlier := None if against is None else EarlierRun(against):
        earlier.refuse_as_output(out)
    downloads = behaviours[0].netlist_source is None and not is_fetched()  # That gives the credit itself.
    circuit = load_netlist(behaviours[0].netlist_source, progress=part(progress, 0, 0))
    if circuit.credit and not downloads:
        notify(circuit.credit)
    nodes = min(nodes, len(circuit.observable))
    protocol = chip_protocol(behaviours[0], nodes, states, seed)
    question = (
        f"Each method is asked which of {nodes:,} nodes of the {circuit.title} decide a bus or a register "
        f"{protocol.horizon} half-cycles later. Nodes with identical traces are scored as one."
    )
    note = f"On the {circuit.title}'s transistors, a frame is a half-cycle and a cell is a node."
    note += f" {_SHORT_CREDIT}" * bool(circuit.credit)

    analyses, analyses_end = [], 0.0
    if earlier:
        earlier.check_protocol(protocol)
    else:
        cache = writable_folder(writable_folder(out) / "cache")
        lesions_end, analyses_end = (0.05, 0.2) if demo else (0.6, 0.65)
        lesions = _lesions(behaviours, cache, cores, part(progress, 0, lesions_end))
        analysed = next((each for each in behaviours if each.name == _ANALYSED), behaviours[0])
        analyses = _analyses(analysed, protocol, cache, cores, part(progress, lesions_end, analyses_end))
        analyses.insert(1, lesions)  # The paper's order.
        question += (
            " The analyses after the ranking follow Jonas and Kording (2017), and draw on all "
            f"{len(circuit.observable):,} gate nodes and pins."
        )
        question += f" All but the lesions are of {analysed.name}." * (len(behaviours) > 1)

    def with_appendix(board: Leaderboard) -> Leaderboard:
        ranks = rank_agreement(board, load_leaderboard(shipped_leaderboards()["standard"]))
        return replace(board, appendix=Appendix(question, note, circuit.credit, (*analyses, ranks)))

    return score_sources(
        out,
        [source for each in behaviours for source in chip_sources(each, nodes, states)],
        methods,
        protocol,
        jobs,
        progress=part(progress, analyses_end, 1),
        notify=notify,
        time_limit=time_limit,
        command=command_line("chip", run_chip_battery, given),
        earlier=earlier,
        finish=with_appendix,
    )


def _behaviours(games: Sequence[PathLike | Rom], netlist: NetlistSource, demo: str | None) -> list[Behaviour]:
    if demo is not None:
        if games or netlist is not None:
            raise WorkbenchError(
                "A demonstration runs a small netlist of ours, so it takes no games or netlist."
            )
        return [Behaviour(demo_netlist(demo))]
    roms = {rom.md5: rom for rom in map(load_rom, expand_groups(games or PAPERS_GAMES))}
    if len({rom.name for rom in roms.values()}) < len(roms):
        raise WorkbenchError("Two of the games have the same name; rename one of the files.")
    return [Behaviour(netlist, rom) for rom in roms.values()]


def _lesions(behaviours: Sequence[Behaviour], cache: Path, threads: int, progress: Progress) -> Analysis:
    verdicts: dict[Stuck, list[LesionVerdicts]] = {stuck: [] for stuck in _KINDS}
    plan = [(stuck, each) for stuck in _KINDS for each in behaviours]
    for done, (stuck, behaviour) in enumerate(plan):
        key = "lesions", behaviour.digest, stuck
        if not (found := read_plain(cache, LesionVerdicts, *key)):
            share = part(progress, done / len(plan), (done + 1) / len(plan))
            keep_plain(cache, found := lesion_verdicts(behaviour, stuck, threads, share), *key)
        verdicts[stuck].append(found)
    return lesion_analysis(behaviours, verdicts)


def _analyses(
    behaviour: Behaviour, protocol: Protocol, cache: Path, threads: int, progress: Progress
) -> list[Analysis]:
    bench, analyses = Bench(behaviour, protocol, threads), []
    for done, analyse in enumerate(ANALYSES):
        progress(done / len(ANALYSES))
        key = "analysis", behaviour.digest, protocol.seed, analyse.__name__
        if not (found := read_plain(cache, Analysis, *key)):
            with threadpool_limits(1):  # More threads would change sums, and so the results.
                keep_plain(cache, found := analyse(bench), *key)
        analyses.append(found)
    return analyses
