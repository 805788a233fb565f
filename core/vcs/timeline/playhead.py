"""A console that can be put at any position of any run."""

from typing import NamedTuple

import numpy as np

from core.support.progress import Progress, quiet
from core.vcs.console.console import Console
from core.vcs.console.controls import Controls
from core.vcs.console.state import State
from core.vcs.hardware.frame import INSTRUCTIONS_PER_STEP
from core.vcs.timeline.edits import START, Position, apply_edits
from core.vcs.timeline.run import Run


class TraceSegment(NamedTuple):
    """Instructions that ran with no edit between them."""

    before: State
    rows: np.ndarray


class Playhead:
    """Replays runs on its console, and leaves snapshots in them where it is the first to pass."""

    def __init__(self, console: Console) -> None:
        self.console = console
        self.position = START
        self._version: object = None

    def go(self, run: Run, target: Position, progress: Progress = quiet) -> None:
        """Move to `target`. An instruction past the end of its frame means the start of the next."""
        nearest = Position(run.snapshot_frame(target.frame))
        on_the_way = nearest.frame - 1 <= self.position.frame and self.position <= target
        if self._version is not run.version or not on_the_way:
            self.console.restore(run.snapshot(nearest.frame))
            self.position, self._version = nearest, run.version
            self._apply_edits(run)
        count = target.frame - self.position.frame
        for done in range(count):
            progress(done / count)
            self._advance(run)
        if self.position < target:
            self._advance(run, target.instruction)

    def trace(self, run: Run, frame: int) -> list[TraceSegment]:
        """Play one whole frame, and return its instructions."""
        self.go(run, Position(frame))
        segments: list[TraceSegment] = []
        self._advance(run, segments=segments)
        return segments

    def _advance(
        self, run: Run, until: int = INSTRUCTIONS_PER_STEP, segments: list[TraceSegment] | None = None
    ) -> None:
        """Run the present frame up to an instruction or to its end, pausing for edits on the way."""
        console, (frame, done) = self.console, self.position
        action, edits = run.actions[frame], run.edits_in(frame)
        if action > 0xFF:  # It was checked when it was recorded.
            action = Controls.from_word(action)
        pauses = {edit.position.instruction for edit in edits if done < edit.position.instruction < until}
        for pause in (*sorted(pauses), until):
            if segments is not None:
                segments.append(TraceSegment(console.save(), console.trace(action, pause - done)))
            elif pause < INSTRUCTIONS_PER_STEP:
                console.trace(action, pause - done)
            else:
                console.step(action)
            if not console.mid_frame:
                break
            done, self.position = pause, Position(frame, pause)
            self._apply_edits(run)
        else:
            return
        for edit in edits:  # An earlier edit may have made the frame too short to reach these.
            if edit.position.instruction > done:
                edit.apply(console)
        self.position = Position(frame + 1)
        run.note_arrival(frame + 1, console)
        self._apply_edits(run)

    def _apply_edits(self, run: Run) -> None:
        here = (edit for edit in run.edits_in(self.position.frame) if edit.position == self.position)
        apply_edits(here, self.console)
