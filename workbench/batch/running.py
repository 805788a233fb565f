"""A run: find the jobs that are not done yet, share them out, and add up their records."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace

from core.reporting.leaderboard import Example, Leaderboard, Record
from core.study.method import GRAPH_ORACLE, ORACLE
from core.study.protocol import Protocol
from core.support.checks import check_progress, listed
from core.support.errors import WorkbenchError
from core.support.files import PathLike
from core.support.progress import Progress, quiet
from core.support.threads import thread_count
from core.vcs.rom.rom import Rom
from core.vcs.study.own_outputs import OwnOutput
from core.vcs.study.policies import AnyPolicy
from oracle.claims.judges import CONTROLS
from oracle.claims.references import REFERENCE
from workbench.batch.against import EarlierRun
from workbench.batch.aggregation import aggregate
from workbench.batch.cache import Cache, Outcome
from workbench.batch.command_lines import command_line
from workbench.batch.export.writing import writable_folder, write_leaderboard
from workbench.batch.jobs import Entrant, Job, Source
from workbench.batch.scheduling import run_locally, run_on_cluster
from workbench.batch.sources import find_sources, with_defaults
from workbench.batch.sweeps import in_order, read_entry, swept
from workbench.batch.time_limit import checked_limit
from workbench.evaluation import check_methods_of
from workbench.plugins.loading import code_digest, plugins_for
from workbench.registry import list_methods

_CLUSTER_LANES = 256
_TRUTHS = (ORACLE, GRAPH_ORACLE)


def run_leaderboard(
    out: PathLike,
    *,
    sessions: Sequence[PathLike] = (),
    games: Sequence[PathLike | Rom] = (),
    methods: Sequence[str] = (),
    against: PathLike | None = None,
    budgets: Sequence[int] = (),
    seeds: Sequence[int] = (),
    protocol: Protocol | PathLike = "standard",
    states: int | None = None,
    seed: int | None = None,
    outputs: Sequence[OwnOutput | str] = (),
    policy: AnyPolicy = None,
    roms: Sequence[PathLike | Rom] = (),
    jobs: int | None = None,
    scheduler: str | None = None,
    time_limit: float | None = None,
    progress: Progress = quiet,
    notify: Callable[[str], None] = lambda _notice: None,
) -> Leaderboard:
    """Score methods on games and sessions, as the `score` command does. It resumes from whatever `out` holds.

    It starts fresh Python processes, so a script calls it under `if __name__ == "__main__":`. A notebook
    needs no such guard, and the methods that it defines are sent to them by value.

    Args:
        out: The folder for the leaderboard, its records and its report.
        sessions: Session files, or folders of them.
        games: Ids, ROM files, or groups such as "core". With no sessions either, the protocol's usual ones.
        methods: Ids; by default all. Settings follow after colons, as in "occlusion:donors=8:seed=1".
        against: "claims", "standard", "published" or a run's folder. Only `methods` are then run, on that
            run's tasks, or on those that `games` and `states` pick, and are placed among its rows.
        budgets: Each method gets a row at each. They are in frames, but under "claims" in runs.
        seeds: Each method gets a row with each, on the same tasks.
        protocol: A shipped protocol's name, the path of a TOML file, or a `Protocol`. With `against`,
            "standard" stands for that run's own.
        states: How many for each game; by default the protocol's.
        seed: Picks the states and the tasks, and seeds the methods; by default the protocol's.
        outputs: Those of `wb.output`, their names, or kinds such as "position"; by default the protocol's.
        policy: One of `wb.policy`, its name, or an `Agent`, to play in place of chance.
        roms: For sessions that were saved without theirs.
        jobs: How many run at once; by default one for each core.
        scheduler: The address of a Dask scheduler, to run on its cluster.
        time_limit: The seconds that a method may take on one state, after which it fails there. By default
            an hour, or a minute for each frame of the horizon if that is longer; `math.inf` for no limit.
        progress: Called with the share done. If it raises, the run and its workers end, as with Ctrl+C.
        notify: Called with each notice, such as that the run resumes.

    Example:
        board = wb.run_leaderboard("results", games=["pong"], methods=["occlusion", "random"], states=1)
    """
    check_progress(progress)
    sessions, games, methods, roms = map(listed, (sessions, games, methods, roms))
    given = dict(locals())
    if earlier := None if against is None else EarlierRun(against):
        earlier.refuse_as_output(out)
        protocol = earlier.protocol(protocol, states, seed)
        if not sessions and not games:
            sessions, games, roms = earlier.everything(roms)
    rules, games = with_defaults(protocol, sessions, games, states, seed, outputs, policy)
    if earlier:
        earlier.check_protocol(rules)
    if rules.by_claim and (budgets := listed(budgets)):  # Its tables have a column for each budget.
        if earlier:
            raise WorkbenchError(
                f"The rows of {earlier.name!r} have its own budgets, so leave out --budgets."
            )
        rules, budgets = replace(rules, budgets=tuple(budgets), table_budgets=tuple(budgets)), ()
    if methods or not earlier:
        methods = swept([each for each in methods if each not in _TRUTHS] or methods, budgets, seeds)
    # Bad options are refused before any session is opened.
    _entrants(methods, rules, alone=bool(earlier)), thread_count(jobs), checked_limit(time_limit)
    sources = find_sources(rules, sessions, games, roms, notify)
    command = command_line("score", run_leaderboard, given)
    return score_sources(
        out, sources, methods, rules, jobs, scheduler, progress, notify, time_limit, command, earlier
    )


def score_sources(
    out: PathLike,
    sources: Sequence[Source],
    methods: Sequence[str],
    protocol: Protocol,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress = quiet,
    notify: Callable[[str], None] = lambda _notice: None,
    time_limit: float | None = None,
    command: str = "",
    earlier: EarlierRun | None = None,
    finish: Callable[[Leaderboard], Leaderboard] = lambda board: board,
    references: Sequence[str] = _TRUTHS,
) -> Leaderboard:
    """`run_leaderboard` for the states of any system. `finish` may add to the board before it is written.

    `references` are the entrants that are no methods.
    """
    entrants, cores = _entrants(methods, protocol, bool(earlier), references), thread_count(jobs)
    ids = [each.id for each in entrants]
    if earlier:
        sources = earlier.matched(sources)
        earlier.announce(ids, sources, notify)
    for source in (source for source in sources if source.stored_only is not None):
        if protocol.by_claim:
            raise WorkbenchError(f"Claims are marked by running, so {source.origin.session!r} needs its ROM.")
        if absent := [each for each in methods if each not in (source.stored_only or ())]:
            notify(f"{source.origin.session}: Without its ROM, {', '.join(absent)} cannot be run.")
    folder = writable_folder(out)
    cache = Cache(writable_folder(folder / "cache").resolve(), protocol)

    plan = [(source, each) for source in sources for each in _entrants_for(source, entrants, bool(methods))]
    outcomes = _Outcomes(cache, plan)
    pending = outcomes.missing(checked_limit(time_limit), whole_states=bool(scheduler))
    if len(outcomes) and pending:
        notify(f"Resuming: {len(outcomes):,} of {len(plan):,} jobs are done.")
    if pending:
        with closing(
            run_on_cluster(pending, scheduler, jobs or _CLUSTER_LANES, progress, notify)
            if scheduler
            else run_locally(pending, cores, progress)
        ) as finished:
            for job, results in finished:
                for entrant, outcome in zip(job.entrants, results, strict=True):
                    if earlier:
                        earlier.check(job.source, outcome.records)
                    outcomes.add(job.source, entrant, outcome)
    made = outcomes.records(), protocol, outcomes.examples()
    board = replace(earlier.joined(ids, sources, *made) if earlier else aggregate(*made), command=command)
    if earlier and (idle := set(ids) - {each.method for each in board.differences}):
        notify(f"These states have no task on which {', '.join(sorted(idle))} can be compared.")
    write_leaderboard(board := finish(board), folder)
    return board


class _Outcomes:
    """What is known of a plan. Records come out in the plan's order, however they came in."""

    def __init__(self, cache: Cache, plan: Sequence[tuple[Source, Entrant]]) -> None:
        self._cache, self._plan = cache, plan
        self._order = {(source.origin, entrant): place for place, (source, entrant) in enumerate(plan)}
        self._records: dict[int, tuple[Record, ...]] = {}
        self._examples: dict[str, tuple[int, Example]] = {}
        for source, entrant in plan:
            if outcome := cache.outcome(*self._key(source, entrant)):
                self._note(source, entrant, outcome)

    def __len__(self) -> int:
        return len(self._records)

    def missing(self, time_limit: float | None, whole_states: bool) -> list[Job]:
        """A job for each method on each state; or, where no worker can keep a state, for all its methods."""
        jobs: list[Job] = []
        plugins = plugins_for(entrant.method for _, entrant in self._plan)
        for place, (source, entrant) in enumerate(self._plan):
            if place not in self._records:
                earlier = jobs.pop().entrants if whole_states and jobs and jobs[-1].source is source else ()
                entrants = (*earlier, entrant)
                jobs.append(Job(source, entrants, self._cache, plugins, time_limit=time_limit))
        return jobs

    def add(self, source: Source, entrant: Entrant, outcome: Outcome) -> None:
        self._note(source, entrant, outcome)
        if not outcome.failed:  # The next run tries a failure again.
            self._cache.keep_outcome(outcome, *self._key(source, entrant))

    def records(self) -> list[Record]:
        return [record for place in sorted(self._records) for record in self._records[place]]

    def examples(self) -> dict[str, Example]:
        """Each method's first, and so neither its best nor its worst."""
        return {method: example for method, (_, example) in self._examples.items()}

    def _note(self, source: Source, entrant: Entrant, outcome: Outcome) -> None:
        place = self._order[source.origin, entrant]
        self._records[place] = outcome.records
        if outcome.example and not entrant.naive and place <= self._examples.get(entrant.id, (place,))[0]:
            self._examples[entrant.id] = place, outcome.example

    @staticmethod
    def _key(source: Source, entrant: Entrant) -> tuple[object, ...]:
        return (
            source.origin,
            source.revision,
            source.content,
            source.stored_only is None,
            source.expected,
            entrant,
        )


def count_jobs(games: Sequence[str], methods: Sequence[str], protocol: str, states: int) -> tuple[int, int]:
    """The states and the entrants of a run on games, which has a job for each pair."""
    rules, chosen = with_defaults(protocol, (), games, states)
    return len(find_sources(rules, games=chosen)), len(_entrants(methods, rules))


def check_entrants(methods: Sequence[str], protocol: Protocol) -> None:
    """Refuse an unknown method or setting, before any long work."""
    _entrants(methods, protocol)


def _entrants(
    ids: Sequence[str], protocol: Protocol, alone: bool = False, references: Sequence[str] = _TRUTHS
) -> list[Entrant]:
    """The oracle comes first, so that the first job on a state makes its truths.

    A comparison runs those that are named `alone`.
    """
    check_methods_of(protocol)
    entries = [read_entry(each) for each in ids or (() if alone else list_methods()) if each not in _TRUTHS]
    named = (Entrant(each.id, each.version, code=code_digest(each), settings=own) for each, own in entries)
    ranked = list(dict.fromkeys(named))
    if protocol.by_claim:  # Each claim has its own random and uniform controls.
        for each in (each for each in ranked if "budget" in dict(each.settings)):
            raise WorkbenchError(f"Under claims all rows share their budgets: use --budgets, not {each.id}.")
        ranked = [each for each in ranked if each.method not in CONTROLS]
    if alone:
        if not ranked:
            raise WorkbenchError("A comparison needs --methods: those to place among the earlier run's rows.")
        return ranked
    usual = [each for each in ranked if "rule" not in dict(each.settings)]
    if protocol.by_claim:
        exact = [
            replace(each, settings=in_order(dict(each.settings, rule="exact")))
            for each in usual
            if each.method in protocol.exact
        ]
        return [Entrant(ORACLE), Entrant(REFERENCE), *dict.fromkeys([*ranked, *exact])]
    naive = [replace(each, naive=True) for each in usual if each.method in protocol.naive]
    return [*map(Entrant, references), *ranked, *naive]


def _entrants_for(source: Source, entrants: list[Entrant], named: bool) -> list[Entrant]:
    """Without its ROM, a session offers what it stores, even of methods that are not installed."""
    if source.stored_only is None:
        return entrants
    wanted = [each.id for each in entrants]
    stored = [method for method in source.stored_only if method in wanted or not named]
    return [Entrant(method) for method in dict.fromkeys((ORACLE, GRAPH_ORACLE, *stored))]
