"""The evidence behind a comparison, as things to plot."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from core.study.results import Explanation, Extra
from core.study.study import Finding, Study
from core.study.truth import Effects
from core.support.progress import Progress
from oracle.oracle import Oracle
from widgets.explainer.chart import Figure, places
from workbench.comparison.naming import Names, named_causes
from workbench.comparison.shares import title_of
from workbench.comparison.trying import predict


def is_swept(study: Study, cause: int) -> bool:
    """Whether the study has the effect of every value of a cause."""
    return any(each.tried[cause].sum() == study.task.causes[cause].size for each in _pokes(study))


def sweep_cause(oracle: Oracle, progress: Progress, cause: int) -> Effects:
    values = np.full((len(oracle.task.causes), 256), -1)
    size = oracle.task.causes[cause].size
    values[cause, :size] = range(size)
    return oracle.effects(values, progress=progress)


def effect_figure(study: Study, cause: int, answers: Mapping[str, Explanation]) -> Figure | None:
    """The change of the output for each value of a cause, as far as the study has it, and as predicted."""
    effects = max(_pokes(study), key=lambda each: each.tried[cause].sum(), default=None)
    if effects is None:
        return None
    seen = next((each.tried[cause] for each in study.effects if each.values == "seen"), np.zeros(256, bool))
    derailed, vanished = effects.derailed[cause], effects.vanished[cause] & ~effects.derailed[cause]
    sound = ~derailed & ~vanished
    kinds = {"in play": sound & seen, "others": sound & ~seen, "vanished": vanished, "derailed": derailed}
    lines = np.where(list(kinds.values()), effects.delta[cause], np.nan)
    extra = Extra("lines", lines, "value (dashed: now)", "output change", names=tuple(kinds))
    said = {title_of(id): predict(each, study.task, cause).y - study.task.y for id, each in answers.items()}
    predictions = tuple((title, y) for title, y in said.items() if not np.isnan(y).all())
    return Figure(extra, dots=True, cursor=float(study.task.values[cause]), predictions=predictions)


def method_figures(findings: Mapping[str, Finding], names: Names) -> dict[str, Figure]:
    """By title: the deletion and insertion curves of all the methods together, then each one's own extras."""
    figures = {}
    for name in ("deletion", "insertion"):
        curves = {id: each.curves[name] for id, each in findings.items() if each.curves}
        if curves:
            lines = np.concatenate([each.values for each in curves.values()])
            extra = replace(next(iter(curves.values())), values=lines, names=tuple(map(title_of, curves)))
            figures[f"{name.capitalize()} curves"] = Figure(extra, log_x=True)
    for id, finding in findings.items():
        if (task := finding.explanation.task) is not None:
            known = {str(task.causes[at]): name for at, name in named_causes(task.causes, names).items()}
            for name, extra in finding.explanation.extras.items():
                renamed = tuple(known.get(each, each) for each in extra.names)
                figures[f"{title_of(id)}: {name}"] = Figure(replace(extra, names=renamed))
    return figures


def figure_rows(extra: Extra) -> Iterator[Sequence[object]]:
    """A column for each line or row, beside where its points lie."""
    table = np.atleast_2d(np.asarray(extra.values, float))
    if extra.style in ("bars", "number"):
        yield extra.x_label or "name", extra.y_label or "value"
        yield from zip(extra.names or range(table.size), table.ravel().tolist(), strict=False)
        return
    yield extra.x_label or "x", *(extra.names or range(len(table)))
    for x, column in zip(places(extra).tolist(), table.T.tolist(), strict=False):
        yield x, *("" if np.isnan(y) else y for y in column)


def _pokes(study: Study) -> list[Effects]:
    return [each for each in study.effects if not each.clamp]
