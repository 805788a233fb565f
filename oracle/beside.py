"""The measures beside F, S and M that need further runs, and so are taken only for a leaderboard."""

from dataclasses import replace

import numpy as np

from core.rerun.kernel import UNSET
from core.study.protocol import Protocol
from core.study.results import Explanation, Extra
from core.study.task import Task
from core.study.truth import Truth
from oracle.oracle import Oracle
from oracle.truths import held_out_moments

_DONORS = 2


def full_truth(oracle: Oracle, protocol: Protocol, lag: int | None) -> Truth:
    """The protocol's truth, with the other truths that it asks for beside it."""
    others = {}
    wanted = protocol.beside if protocol.measures == "standard" else ()
    if "all_values" in wanted:  # First, since its runs include those of any other choice of values.
        others["all_values"] = oracle.effects().importance() if lag is None else oracle.graph(lag).values
    if "dataflow" in wanted and lag is not None:
        others["dataflow"] = oracle.graph(lag, "dataflow").values
    return replace(oracle.truth(protocol, lag), others=others)


def curve_areas(task: Task, explanation: Explanation, truth: Truth, threads: int) -> dict[str, float]:
    found = curves(task, explanation, truth, threads)
    return {f"{name}_area": float(curve.values.mean()) for name, curve in found.items()}


def curves(task: Task, explanation: Explanation, truth: Truth, threads: int) -> dict[str, Extra]:
    """How far the output survives replacing the top 1, 2, 4... causes (deletion), or all others (insertion).

    It survives by 1 if unmoved, down to 0 if moved as far as the strongest cause alone moves it.
    """
    scored, scale = np.flatnonzero(truth.scored), truth.values[truth.scored].max(initial=0)
    if not scale or len(scored) < 2:
        return {}
    rng = np.random.default_rng([truth.protocol.seed, 1])
    shuffled = rng.permutation(scored)  # So that ties fall at random.
    ranks = np.full(len(task.causes), np.inf)
    ranks[shuffled[np.argsort(-abs(explanation.values[shuffled]), kind="stable")]] = np.arange(len(scored))
    counts = 2.0 ** np.arange(np.ceil(np.log2(len(scored))))
    top = ranks < counts[:, None]
    if truth.protocol.measures == "published":
        donors = np.zeros((1, len(task.causes)), int)
    else:
        donors = rng.choice(held_out_moments(task), _DONORS).astype(int)
    found = {}
    for name, replaced, fate in (("deletion", top, "replaced"), ("insertion", ~top & truth.scored, "kept")):
        y = task.rerun(
            np.concatenate([np.where(replaced, donor, UNSET) for donor in donors]), threads=threads
        ).y
        left = 1 - np.minimum(abs(y - task.y) / scale, 1).reshape(len(donors), -1).mean(axis=0)
        found[name] = Extra("lines", left[None], f"top causes {fate}", "output left", counts.astype(float))
    return found
