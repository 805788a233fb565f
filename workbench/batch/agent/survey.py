"""The truths at moments that no method is scored on. They fit the control, and check each other."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from statistics import fmean
from typing import Any

from core.agent.levels import PixelSystem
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
Measure = Callable[[AgentMoment, int, Progress], Any]
"""Of a moment and its number."""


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


def survey(setting: AgentSetting, seed: int, episodes: int, folder: Path, progress: Progress) -> Survey:
    """Each moment's results are kept in the folder, so that it resumes."""
    moment_at = cache(lambda number: setting.moment(seed, SURVEYED, number))

    def at_each(
        kind: type[Plain], count: int, measure: Measure, stage: Progress, *key: object
    ) -> list[Plain]:
        results = []
        for number in range(count):
            whole = kind.__name__, setting.play, seed, MOMENTS, number, *key
            if not (found := read_plain(folder, kind, *whole)):
                share = part(stage, number / count, (number + 1) / count)
                keep_plain(folder, found := measure(moment_at(number % MOMENTS), number, share), *whole)
            results.append(found)
        return results

    def by_object(moment: AgentMoment, _number: int, share: Progress) -> MomentTruths:
        redrawn, ram = redraw_truth(moment, setting.output), ram_truth(moment, setting.output, progress=share)
        seen = [name for name in _seen(moment) if name in redrawn.by_object]
        return MomentTruths(
            {name: redrawn.by_object[name] for name in seen},
            {name: ram.by_object[name] for name in seen},
            redrawn.labels,
        )

    def by_cause(moment: AgentMoment, _number: int, share: Progress) -> CauseTruths:
        task = setting.task(moment)
        effects = Experiments(task).effects("seen", progress=share).importance()
        return CauseTruths(dict(zip(map(str, task.causes), effects.tolist(), strict=True)))

    def played(moment: AgentMoment, number: int, share: Progress) -> PairedReturns:
        return paired_returns(redraw_truth(moment), FRAMES, number, _seen(moment), share)

    moments = at_each(MomentTruths, MOMENTS, by_object, part(progress, 0, 0.4), setting.output)
    fitted = [each.redraw for each in moments]
    if not setting.by_object:
        key = setting.output, setting.on, setting.layer
        fitted = [
            it.effects for it in at_each(CauseTruths, MOMENTS, by_cause, part(progress, 0.4, 0.5), *key)
        ]
    returns = at_each(PairedReturns, episodes, played, part(progress, 0.5, 1), FRAMES)
    return Survey(tuple(moments), ClosedLoopTruth(tuple(returns), FRAMES), constant_ranking(fitted))


def _seen(moment: AgentMoment) -> list[str]:
    """The objects within the network's frame. On any other, all truths would agree for nothing."""
    owners = PixelSystem(moment).owners
    return [each.name for place, each in enumerate(moment.objects) if place in owners]


def constant_ranking(truths: Sequence[ByName]) -> dict[str, float]:
    shares = defaultdict(list)
    for truth in truths:
        if largest := max(truth.values(), default=0):
            for name, effect in truth.items():
                shares[name].append(effect / largest)
    return {name: fmean(own) for name, own in shares.items()}
