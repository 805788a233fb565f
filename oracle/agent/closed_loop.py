"""The closed-loop truth: keep one object edited in all that the agent sees, and count what it then scores."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean, stdev
from typing import NamedTuple

from core.agent.moment import AgentMoment
from core.agent.objects import ScreenObject
from core.support.checks import check_progress, listed, whole_number
from core.support.errors import WorkbenchError
from core.support.progress import Progress, part, quiet
from oracle.agent.hunches import MOST_FRAMES, play_on, try_hunch
from oracle.agent.redraw import RedrawTruth, redraw_truth

FRAMES = 900
_EPISODES, _MOST_EPISODES = 8, 10_000


@dataclass(frozen=True)
class PairedReturns:
    """Of play from one moment, with the same luck each time."""

    usual: int
    edited: Mapping[str, int]
    """By the object that was edited."""
    leaks: Mapping[str, int]
    """Decisions at which that could not be done."""


class ReturnEffect(NamedTuple):
    """The return with an object edited, minus the usual one."""

    mean: float
    interval: tuple[float, float] | None
    """Student's, at 95%; None for a single episode."""
    episodes: int
    leaks: float
    """Decisions of an episode, on average, at which every edit leaked and the agent saw the real picture."""

    def __str__(self) -> str:
        return f"{self.mean:+.2f}" + (" ({:+.2f} to {:+.2f})".format(*self.interval) if self.interval else "")


@dataclass(frozen=True, repr=False)
class ClosedLoopTruth:
    """How much each object matters to the return.

    Attributes:
        episodes: The returns of each, `usual` and with each object `edited`.
        frames: The length of an episode, unless the game ends first.
    """

    episodes: tuple[PairedReturns, ...]
    frames: int
    name: str = field(default="closed loop", init=False)

    def __repr__(self) -> str:
        effects = "; ".join(f"{name}: {effect}" for name, effect in self.by_object.items())
        return f"<ClosedLoopTruth: a return of {self.usual:.3g} in {self.frames:,} frames. {effects}>"

    @property
    def usual(self) -> float:
        """The mean return with no edit."""
        return fmean(each.usual for each in self.episodes)

    @property
    def by_object(self) -> dict[str, ReturnEffect]:
        """Each one's `mean` effect, with its `interval`. The greatest loss comes first."""
        effects = {name: self._effect(name, changes) for name, changes in self.changes.items()}
        return dict(sorted(effects.items(), key=lambda pair: pair[1].mean))

    @property
    def changes(self) -> dict[str, list[int]]:
        """Each one's effect in every episode that could edit it."""
        found: dict[str, list[int]] = {}
        for episode in self.episodes:
            for name, reward in episode.edited.items():
                found.setdefault(name, []).append(reward - episode.usual)
        return found

    def _effect(self, name: str, changes: list[int]) -> ReturnEffect:
        from scipy.stats import t

        mean, count = fmean(changes), len(changes)
        leaks = fmean(each.leaks[name] for each in self.episodes if name in each.leaks)
        if count < 2:
            return ReturnEffect(mean, None, count, leaks)
        reach = float(t.ppf(0.975, count - 1) * stdev(changes) / count**0.5)
        return ReturnEffect(mean, (mean - reach, mean + reach), count, leaks)


def closed_loop_truth(
    moments: AgentMoment | Sequence[AgentMoment],
    objects: ScreenObject | str | Sequence[ScreenObject | str] | None = None,
    *,
    frames: int = FRAMES,
    episodes: int | None = None,
    progress: Progress = quiet,
) -> ClosedLoopTruth:
    """Which objects does the agent's return depend on? It plays on with each one edited, as in `Hunch.play`.

        truth(object) = mean over episodes of (return with the object edited - usual return)

    Only the agent's pictures are edited, so an object that it ignores has an effect of exactly 0.

    Args:
        moments: From `wb.agent_moment`. Episodes start at each in turn, each with a seed of its own. An agent
            that draws on no chance needs several, or all its episodes are alike.
        objects: Those to edit, as for `wb.try_hunch`; by default all that can be.
        frames: The length of an episode.
        episodes: How many; by default eight, or one for each moment if they are more.
        progress: Called with the share done.

    Example:
        moment = wb.agent_moment(wb.load_agent("rally"), wb.Console("rally"))
        wb.closed_loop_truth(moment, "ball", frames=150, episodes=2).by_object["ball"].interval
    """
    check_progress(progress)
    frames = whole_number(frames, "The number of frames", 1, MOST_FRAMES)
    if not (starts := listed(moments, most=_MOST_EPISODES, what="moments")):
        raise WorkbenchError("Episodes need at least one moment to start from.")
    count = max(_EPISODES, len(starts)) if episodes is None else episodes
    count = whole_number(count, "The number of episodes", 1, _MOST_EPISODES)
    truths, names = [redraw_truth(each) for each in starts[:count]], None
    if objects is not None:
        names = [try_hunch(truths[0], each).object.name for each in listed(objects, what="objects")]
    played = (
        paired_returns(
            truths[seed % len(truths)], frames, seed, names, part(progress, seed / count, (seed + 1) / count)
        )
        for seed in range(count)
    )
    return ClosedLoopTruth(tuple(played), frames)


def paired_returns(
    truth: RedrawTruth, frames: int, seed: int, names: Sequence[str] | None = None, progress: Progress = quiet
) -> PairedReturns:
    """One episode with no edit, and one for each of the named objects that can be edited at this moment."""
    tested = [name for name in truth.by_object if names is None or name in names]
    stages = [
        part(progress, place / (len(tested) + 1), (place + 1) / (len(tested) + 1))
        for place in range(len(tested) + 1)
    ]
    usual = play_on(truth.moment, frames, seed, progress=stages[0])
    edited = {
        name: try_hunch(truth, name).play(frames, seed=seed, progress=stage)
        for name, stage in zip(tested, stages[1:], strict=True)
    }
    rewards = {name: play.reward for name, play in edited.items()}
    return PairedReturns(usual.reward, rewards, {name: play.leaks for name, play in edited.items()})
