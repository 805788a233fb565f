"""Runs methods on the unit cartridges."""

import ast
import inspect
import re
from collections import deque
from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple, cast

from numpy.typing import NDArray

from core.reporting.unit_matrix import UnitFacts, UnitMatrix, UnitResult
from core.study.method import Method
from core.study.results import Attribution, Explanation
from core.support.checks import check_progress, listed, whole_number
from core.support.errors import WorkbenchError
from core.support.files import PathLike
from core.support.progress import Progress, quiet
from core.support.threads import thread_count
from core.vcs.console.state import REVISION
from oracle.units.catalogue import UNITS, find_unit
from oracle.units.judging import judge
from oracle.units.unit import Unit
from workbench.batch.cache import keep_plain, read_plain
from workbench.batch.command_lines import command_line
from workbench.batch.process import ProcessDied
from workbench.batch.time_limit import OutOfTime, checked_limit, default_limit, on_the_clock
from workbench.batch.workers import keep_busy, local_lanes
from workbench.plugins.by_value import TypedCode
from workbench.plugins.loading import Plugin, code_digest, install_plugins, plugins_for
from workbench.registry import find_method, list_methods


class _UnitJob(NamedTuple):
    """One method on one unit."""

    unit: str
    method: str
    seed: int
    plugins: tuple[Plugin | TypedCode, ...]
    time_limit: float


_Finished = Generator[tuple[_UnitJob, UnitResult], None, None]


def run_units(
    units: Iterable[str] = (),
    methods: Iterable[str] = (),
    *,
    seed: int = 0,
    jobs: int | None = 1,
    time_limit: float | None = None,
    cache: PathLike | None = None,
    progress: Progress = quiet,
    on_partial: Callable[[UnitMatrix], object] = lambda matrix: None,
) -> UnitMatrix:
    """Judge methods on unit cartridges. A method that stops fails alone.

    Args:
        units: Their ids; by default all.
        methods: Their ids; by default all. Each runs with its defaults, and the unit's baseline if it can.
        seed: For every method.
        jobs: More than one, or None for every core, uses other processes.
        time_limit: The seconds that a method may take on one unit, after which it fails there. Giving one
            means other processes, even for one job; wherever those are used, the default is an hour.
        cache: A folder in which finished results are kept, so that a run that was stopped resumes.
        progress: Called with the share done.
        on_partial: Called with the matrix so far after each unit.

    Returns:
        A `UnitMatrix`, with a result for each method on each unit.

    Example:
        matrix = wb.run_units(["backup"], ["occlusion", "kernel_shap"])
        matrix.result("occlusion", "backup").grade  # "fail"
    """
    check_progress(progress)
    units, methods = listed(units), listed(methods)
    chosen, ids = choose(units, methods)
    seed = whole_number(seed, "The seed", 0, 2**63 - 1)
    limit, cores = checked_limit(time_limit), thread_count(jobs)
    usual = {"time_limit": None} if limit == default_limit() else {}
    command = command_line("units", run_units, locals() | usual)
    apart = limit is not None or min(cores, len(chosen)) > 1
    plugins = plugins_for(ids)
    plan = [_UnitJob(unit.id, id, seed, plugins, limit or default_limit()) for unit in chosen for id in ids]
    results = _Results(plan, None if cache is None else _cache_folder(cache))
    versions = {id: find_method(id).version for id in ids}
    matrix = UnitMatrix(tuple(map(facts, chosen)), ids, (), seed, command, versions, REVISION)
    pending = results.missing()
    with closing(_run_apart(pending, cores, progress) if apart else _run_here(pending, progress)) as finished:
        for job, result in finished:
            results.add(job, result)
            if not any(each.unit == job.unit for each in results.missing()):
                on_partial(replace(matrix, results=results.of_whole_units()))
    return replace(matrix, results=results.of_whole_units())


def _cache_folder(path: PathLike) -> Path:
    from workbench.batch.export.writing import writable_folder  # Too slow an import for the Units panel.

    return writable_folder(path)


class _Results:
    """What is known of a plan, and kept in a folder if there is one."""

    def __init__(self, plan: list[_UnitJob], folder: Path | None) -> None:
        self._folder = folder
        self._known = {job: folder and read_plain(folder, UnitResult, *_key(job)) for job in plan}

    def missing(self) -> list[_UnitJob]:
        return [job for job, result in self._known.items() if result is None]

    def add(self, job: _UnitJob, result: UnitResult) -> None:
        self._known[job] = result
        if self._folder and result.grade != "error":  # The next run tries a failure again.
            keep_plain(self._folder, result, *_key(job))

    def of_whole_units(self) -> tuple[UnitResult, ...]:
        begun = {job.unit for job in self.missing()}
        return tuple(result for result in self._known.values() if result and result.unit not in begun)


def choose(units: Iterable[str], methods: Iterable[str]) -> tuple[list[Unit], tuple[str, ...]]:
    """The units and the method ids behind these names, each once. No names mean all."""
    chosen = list(dict.fromkeys(map(find_unit, listed(units)))) or list(UNITS)
    ids = tuple(dict.fromkeys(each.id for each in [*map(find_method, listed(methods))] or list_methods()))
    return chosen, ids


def facts(unit: Unit) -> UnitFacts:
    return UnitFacts(
        unit.id,
        unit.lesson,
        list(unit.inputs),
        list(unit.values),
        list(unit.baseline),
        unit.contributions().tolist(),
        unit.slopes().tolist(),
        formula_of(unit),
    )


def formula_of(unit: Unit) -> str:
    """The text of its lambda, with the values of any constants. It is empty if there is no source."""
    try:
        source = inspect.getsource(unit.formula).strip().removesuffix(",")
    except OSError:
        return ""
    constants = inspect.getclosurevars(unit.formula).globals
    body = cast(ast.Lambda, ast.parse(source, mode="eval").body).body
    return re.sub(
        r"\w+", lambda word: str(constants.get(word[0], word[0])), ast.get_source_segment(source, body) or ""
    )


def parameters_for(method: Method, unit: Unit) -> dict[str, Any]:
    """All that a method is told about a unit: its baseline, if the method can take one."""
    try:
        return {"baseline": method.parameter("baseline").check(list(unit.baseline))}
    except WorkbenchError:
        return {}


def _key(job: _UnitJob) -> tuple[object, ...]:
    method = find_method(job.method)
    return job.unit, REVISION, method.id, method.version, code_digest(method), job.seed


def _run_here(work: list[_UnitJob], progress: Progress) -> _Finished:
    for index, job in enumerate(work):
        progress(index / len(work))
        yield job, _run_job(job)


def _run_apart(work: list[_UnitJob], cores: int, progress: Progress) -> _Finished:
    """A unit stays in one process, since the methods share its recordings."""
    by_unit = deque(list(own) for _, own in groupby(work, lambda job: job.unit))
    with local_lanes(min(cores, len(by_unit)) or 1, _run_job) as lanes:
        for job, future in keep_busy(
            lanes, lambda _: by_unit.popleft() if by_unit else [], len(work), progress
        ):
            try:
                yield job, future.result()
            except (ProcessDied, OutOfTime) as error:
                yield job, UnitResult(job.unit, job.method, "error", note=str(error))


def _run_job(job: _UnitJob) -> UnitResult:
    install_plugins(job.plugins)
    try:
        return _judge_method(find_method(job.method), find_unit(job.unit), job.seed)
    except WorkbenchError as error:
        return UnitResult(job.unit, job.method, "error", note=str(error))


def _judge_method(method: Method, unit: Unit, seed: int) -> UnitResult:
    from oracle.units.robustness import infidelity, max_sensitivity

    def explain(values: NDArray | None = None) -> Explanation:
        task = unit.task(values)
        with on_the_clock():
            return method.explain(task, seed=seed, threads=1, **parameters_for(method, unit))

    explanation = explain()
    result = judge(unit, explanation)
    if explanation.form == "graph":
        return result
    return replace(
        result,
        infidelity=infidelity(unit, cast(Attribution, explanation)),
        max_sensitivity=max_sensitivity(unit, explanation.values, lambda values: explain(values).values),
    )
