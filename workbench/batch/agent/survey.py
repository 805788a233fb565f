"""The truths at moments that no method is scored on. They fit the control, and check each other."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from statistics import fmean

from core.agent.moment import AgentMoment
from core.support.plain import Plain
from core.support.progress import Progress, part
from oracle.agent.closed_loop import FRAMES, ClosedLoopTruth, PairedReturns, paired_returns
from oracle.agent.ram import ram_truth
from oracle.agent.redraw import redraw_truth
from oracle.experiments import Experiments
from workbench.batch.agent.sources import SURVEYED, AgentSetting
from workbench.batch.cache import keep_plain, read_plain

MOMENTS = 24
ByName = Mapping[str, float]


@dataclass(frozen=True)
class MomentTruths:
    """Of one moment, by the object's name."""

    redraw: ByName
    ram: ByName
    labels: Mapping[str, str]


@dataclass(frozen=True)
class CauseTruths:
    """Of one moment, by the cause's text."""

    effects: ByName


@dataclass(frozen=True)
class Survey:
    moments: tuple[MomentTruths, ...]
    closed_loop: ClosedLoopTruth
    """Its episodes start at the first of those moments, one at each."""
    ranking: ByName
    """The constant ranking: each thing's mean share of the largest true effect of its moment."""


def survey(question: AgentSetting, seed: int, episodes: int, folder: Path, progress: Progress) -> Survey:
    """Each moment's results are kept in the folder, so that it resumes."""
    moment_at = cache(lambda number: question.moment(seed, SURVEYED, number % MOMENTS))

    def at_each(
        kind: type[Plain], count: int, measure: Callable[[int], Plain], stage: Progress, *key: object
    ) -> tuple[Plain, ...]:
        results = []
        for number in range(count):
            stage(number / count)
            whole = kind.__name__, question.play, seed, MOMENTS, number, *key
            if not (found := read_plain(folder, kind, *whole)):
                keep_plain(folder, found := measure(number), *whole)
            results.append(found)
        return tuple(results)

    def by_object(number: int) -> MomentTruths:
        redrawn, ram = (truth(moment_at(number), question.output) for truth in (redraw_truth, ram_truth))
        return MomentTruths(redrawn.by_object, ram.by_object, redrawn.labels)  # type: ignore[union-attr]

    def played(number: int) -> PairedReturns:
        return paired_returns(
            redraw_truth(moment_at(number)), FRAMES, number, progress=lambda _: progress(0.5)
        )

    moments = at_each(MomentTruths, MOMENTS, by_object, part(progress, 0, 0.3), question.output)
    fitted = [each.redraw for each in moments]
    if not question.by_object:
        key = question.output, question.on, question.layer
        found = at_each(
            CauseTruths,
            MOMENTS,
            lambda number: _by_cause(question, moment_at(number)),
            part(progress, 0.3, 0.5),
            *key,
        )
        fitted = [each.effects for each in found]
    returns = at_each(PairedReturns, episodes, played, part(progress, 0.5, 1), FRAMES)
    return Survey(moments, ClosedLoopTruth(returns, FRAMES), constant_ranking(fitted))


def constant_ranking(truths: Sequence[ByName]) -> dict[str, float]:
    shares = defaultdict(list)
    for truth in truths:
        if largest := max(truth.values(), default=0):
            for name, effect in truth.items():
                shares[name].append(effect / largest)
    return {name: fmean(own) for name, own in shares.items()}


def _by_cause(question: AgentSetting, moment: AgentMoment) -> CauseTruths:
    task = question.task(moment)
    effects = Experiments(task).effects("seen").importance()
    return CauseTruths(dict(zip(map(str, task.causes), effects.tolist(), strict=True)))
