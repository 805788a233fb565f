"""Moving through a run by frames, scanlines and instructions."""

from collections.abc import Callable
from functools import partial
from itertools import islice
from os import PathLike
from typing import NamedTuple

import numpy as np

from core.support.checks import whole_number
from core.support.errors import WorkbenchError
from core.support.progress import Progress, quiet
from core.vcs.console.actions import Action, action_number, seeded_actions
from core.vcs.console.console import Console
from core.vcs.console.controls import ACTIONS, input_word, with_control
from core.vcs.console.memory import AgentMemory
from core.vcs.debugger.agent_play import AgentOutputs, AgentPlayer
from core.vcs.debugger.breakpoints.breakpoints import Breakpoints
from core.vcs.debugger.breakpoints.record import Breakpoint
from core.vcs.debugger.frame_trace import JSR, FrameTrace, Tracer
from core.vcs.debugger.names import Names
from core.vcs.debugger.stack import StackEntry, read_stack, rows_leaving
from core.vcs.debugger.symbols.source import NO_LISTING, ProgramSource
from core.vcs.debugger.timing import Timing
from core.vcs.hardware.cpu import opcodes as op
from core.vcs.rom.rom import Rom
from core.vcs.study.agents import PlayingAgent
from core.vcs.timeline.edits import START, Edit, EditKind, Position, read_register
from core.vcs.timeline.run import Branch
from core.vcs.timeline.timeline import Timeline

MOST_FRAMES = 10_000_000
MOST_SEED = 2**63 - 1
SEARCH_FRAMES = 600
"""How long `step_over` and `run_to` look for their instruction, unless told otherwise."""

Goal = Callable[[FrameTrace], np.ndarray]
"""Gives the instructions of a frame before which a step may end, in order."""


class Jam(NamedTuple):
    """A JAM instruction, which halts the CPU until the next reset.

    Attributes:
        address: Of the instruction. None if it has run, and the PC does not point just past it.
        has_run: False while the debugger stands before it. True if it ran during start-up, or after a seek
            to a later frame.
    """

    address: int | None
    has_run: bool

    def __str__(self) -> str:
        jam = "a JAM" if self.address is None else f"the JAM at ${self.address:04X}"
        return f"The CPU is halted by {jam}{', which ran before this frame' if self.has_run else ''}."


class Stop(NamedTuple):
    """Why a step ended elsewhere than was asked."""

    message: str
    breakpoint: Breakpoint | None = None
    """None if the step gave up, or met a JAM."""
    jam: Jam | None = None


class Stepper:
    """The moving half of `Debugger`. Forward steps return None if they arrive, and otherwise a `Stop`.

    An `action` of None replays the recorded input; where there is none, autoplay chooses, or else NOOP.
    Another action than the recorded one makes a branch. A half-played frame keeps its action.
    No step passes a JAM, unless the recording has an edit after it, such as a reset.
    """

    def __init__(self, console: Console) -> None:
        self.timeline = Timeline(console)
        self.names = self.timeline.console.names = Names(self.rom)
        self._tracer = Tracer(self.timeline)
        self.source, self.timing = ProgramSource(self.rom, self._tracer), Timing(self._tracer)
        self.breakpoints = Breakpoints(self.rom, self.names, self._tracer, self.source)
        self.agent_player = AgentPlayer(self.timeline)
        self.autoplay = None
        self._frames_by_hand = 0
        self._stopped_at: Position | None = None
        self._reason: tuple[Stop, Position, Branch] | None = None

    @property
    def rom(self) -> Rom:
        """The cartridge, as it is patched at the present position: `debugger.rom.original.md5`."""
        return self.timeline.console.rom

    @property
    def position(self) -> Position:
        """The present `Position`, which game resets do not change: `debugger.position.frame`."""
        return self.timeline.position

    @property
    def stop(self) -> Stop | None:
        """The `Stop` that the last step ended with, while the debugger stands there: `debugger.stop`."""
        here = self._reason and self._reason[1:] == (self.position, self.timeline.branch)
        return self._reason[0] if self._reason and here else None

    @property
    def jam(self) -> Jam | None:
        """The `Jam` that the debugger stands at, or that has halted the CPU, or None: `debugger.jam`."""
        frame, instruction = position = self.position
        if self.timeline.console.jammed:
            console = self.timeline.console
            address = (read_register(console, "PC") - 1) & 0xFFFF
            return Jam(address if op.OPERATION[console.peek(address)] == op.JAM else None, has_run=True)
        if frame < self.timeline.branch.frames and (instruction or position == self._stopped_at):
            for row in self._tracer.trace(frame).rows[instruction:][:1]:
                if op.OPERATION[row["opcode"]] == op.JAM:
                    return Jam(int(row["pc"]), has_run=False)
        return None

    @property
    def autoplay(self) -> int | PlayingAgent | None:
        """Who plays new frames, and starts a lost game again: random input of this seed, an `Agent`, or None.

        An agent has a memory of its own in each branch, which starts with the seed of `agent.reset`. While it
        plays, an edit in the past drops the later inputs from the new branch, so that the agent answers it.

        Example:
            debugger.autoplay = 0
            debugger.run(120)
        """
        return self.agent_player.playing or self._seed

    @autoplay.setter
    def autoplay(self, player: int | PlayingAgent | None) -> None:
        if isinstance(player, str | PathLike):
            raise WorkbenchError("Autoplay takes a seed, or an agent that wb.load_agent has loaded.")
        agent = player if isinstance(player, PlayingAgent) else None
        seed = None if agent or player is None else whole_number(player, "The seed", 0, MOST_SEED)
        self.agent_player.choose(agent)
        self._seed, self._drawn = seed, b""

    @property
    def agent_memory(self) -> AgentMemory:
        """That of autoplay's agent, before it is asked about the next frame: `debugger.agent_memory`."""
        return self.agent_player.memory(self.position.frame + bool(self.position.instruction))

    def agent_outputs(self, first: int = 0, last: int | None = None) -> AgentOutputs:
        """The `values` and the `probabilities` of `actions`, for each frame of an agent on this branch.

        Args:
            first: The first frame.
            last: The frame after the last; by default the end of the branch.

        Example:
            rally = wb.Debugger("rally")
            rally.autoplay = wb.load_agent("rally")
            rally.run(60)
            values, probabilities, actions = rally.agent_outputs()  # (60,), (60, 4) and 4 actions.
        """
        frames = self.timeline.branch.frames
        last = whole_number(frames if last is None else last, "The last frame", 0, frames)
        return self.agent_player.outputs(range(whole_number(first, "The first frame", 0, last), last))

    def next_actions(self, count: int, action: int | None = None) -> list[int]:
        """The inputs of the coming frames: those recorded, and after them `action`, autoplay's or NOOP.

        Args:
            count: How many frames, and so the length of the list.
            action: For the frames that have no recorded input.

        Example:
            task = wb.Task(debugger.console, debugger.next_actions(15))
        """
        first, recorded = self.position.frame, self.timeline.branch.actions
        unplayed = range(max(first, len(recorded)), first + count)
        if action is None and unplayed and self.agent_player.playing:
            rest = self.agent_player.actions_after_the_end(len(unplayed))
        elif action is None and self.autoplay is not None:
            rest = [self._autoplay_action(frame) for frame in unplayed]
        else:
            rest = [input_word(action or Action.NOOP)] * len(unplayed)
        return [*map(input_word, recorded[first : first + count]), *rest]

    def step_frame(self, action: int | None = None, second: int | None = None) -> Stop | None:
        """Play to the end of the frame. Calling this 60 times a second is running the game.

        Args:
            action: The input, or None for the recorded one, autoplay's or NOOP. Another than the
                recorded one makes a branch. A half-played frame keeps its action.
            second: The second player's action, which joins that input. `Controls` can hold any other.

        Returns:
            None, or a `Stop` with the `message` and the `breakpoint` if one came first, or the `jam`.

        Example:
            debugger.step_frame(wb.Action.FIRE)
        """
        if second is not None:
            rest = self.next_actions(1)[0] if action is None else input_word(action)
            action = with_control(rest, ACTIONS[1], action_number(second))
        return self._advance(action)[1]

    def run(
        self, frames: int, action: int | None = None, second: int | None = None, *, progress: Progress = quiet
    ) -> Stop | None:
        """Play so many frames. Cancelling leaves the debugger where it has got to.

        Args:
            frames: How many; a half-played one counts as the first.
            action: For each of them, as in `step_frame`.
            second: The second player's, likewise.
            progress: Called with the share done.

        Returns:
            None, or a `Stop` if a breakpoint or a JAM came first.

        Example:
            if stop := debugger.run(60, wb.Action.RIGHT):
                print(stop.message)
        """
        for done in range(whole_number(frames, "The number of frames", 0, MOST_FRAMES)):
            progress(done / frames)
            if stop := self.step_frame(action, second):
                return stop
        return None

    def step_scanline(self, action: int | None = None) -> Stop | None:
        """Go to the first instruction that starts on a later scanline, or to the end of the frame.

        It takes and returns what `step_frame` does: `debugger.step_scanline()`.
        """
        return self._advance(action, _line_starts, leaving=True)[1]

    def step_instruction(self, action: int | None = None) -> Stop | None:
        """Run one instruction. It takes and returns what `step_frame` does: `debugger.step_instruction()`."""
        return self._advance(action, lambda _: np.array([self.position.instruction + 1]), leaving=True)[1]

    def step_over(self, action: int | None = None, *, progress: Progress = quiet) -> Stop | None:
        """Like `step_instruction`, but a subroutine runs until it returns.

        Args:
            action: As in `step_frame`.
            progress: Called with the share done.

        Returns:
            None, or a `Stop` if a breakpoint or a JAM came first, or there was no return within 600 frames.

        Example:
            debugger.step_over()
        """
        if self.jam:
            return self.step_instruction(action)
        self._choose_input(action)
        calls = self._tracer.trace(self.position.frame).rows[self.position.instruction :][:1]
        if not len(calls) or calls["opcode"][0] != JSR:
            return self.step_instruction(action)

        def returned(trace: FrameTrace) -> np.ndarray:
            back = ((trace.rows["pc"] ^ (calls["pc"][0] + 3)) & 0x1FFF) == 0
            return np.flatnonzero(back & (trace.rows["sp"] == calls["sp"][0]))

        return self._run_until(returned, "The subroutine did not return", SEARCH_FRAMES, action, progress)

    def step_out(self, action: int | None = None, *, progress: Progress = quiet) -> Stop | None:
        """Play until the subroutine that is running has returned, or has pulled its return address.

        It takes and returns what `step_over` does, and gives a `Stop` where there is no call to leave:
        `debugger.step_out()`.
        """
        if not (call := next((entry for entry in self.stack() if entry.kind == "call"), None)):
            return self._give_up("There is no subroutine to step out of.")
        goal = partial(rows_leaving, call, self.position)
        return self._run_until(goal, "The subroutine did not return", SEARCH_FRAMES, action, progress)

    def stack(self) -> list[StackEntry]:
        """What is on the stack, the latest first.

        Returns:
            `StackEntry`s, each with its `address`, `data` and `text`, and its `kind`: "call", "pushed" or
            "data". While the stack pointer is in the TIA, only the calls are listed.

        Example:
            callers = [entry.pc for entry in debugger.stack() if entry.kind == "call"]
        """
        return read_stack(self._tracer, self.names)

    def step_line(
        self, action: int | None = None, *, over: bool = False, progress: Progress = quiet
    ) -> Stop | None:
        """Play until another line of `source` is next. A line that uses a macro is one step.

        Args:
            action: As in `step_frame`.
            over: Whether subroutines run until they return.
            progress: Called with the share done.

        Returns:
            What `step_over` does.

        Example:
            if debugger.source:
                debugger.step_line(over=True)
        """
        if not self.source:
            raise WorkbenchError(next(iter(self.source.notices), NO_LISTING))
        turns, last = self.source.turns, self.position.frame + SEARCH_FRAMES
        this, failure = turns(self._tracer.next_offset()), "No other line was reached"

        def is_other(offsets: np.ndarray | int) -> np.ndarray:
            return np.asarray((turns(offsets) != this) & (turns(offsets) >= 0))

        def goal(trace: FrameTrace) -> np.ndarray:
            return np.flatnonzero(is_other(trace.rows["code"]) | (over & (trace.rows["opcode"] == JSR)))

        while self.position.frame < last:
            if over and self.timeline.console.peek(read_register(self.timeline.console, "PC")) == JSR:
                stop = self.step_over(action, progress=progress)
            else:
                stop = self._run_until(goal, failure, SEARCH_FRAMES, action, progress)
            if stop or is_other(self._tracer.next_offset()):
                return stop
        return self._give_up(f"{failure} within {SEARCH_FRAMES} frames.")

    def run_to(
        self,
        address: int | str,
        bank: int | None = None,
        frames: int = SEARCH_FRAMES,
        action: int | None = None,
        *,
        progress: Progress = quiet,
    ) -> Stop | None:
        """Play until the instruction at an address is next.

        Args:
            address: A number, text such as "$F000", a symbol, or a source line: "game.asm:40".
            bank: The bank that it must be in; by default that of the symbol, or else any.
            frames: The most to play.
            action: For each of them, as in `step_frame`.
            progress: Called with the share done.

        Returns:
            None, or a `Stop` if a breakpoint or a JAM came first, or the instruction was not reached.

        Example:
            wb.Debugger("rally").run_to("MoveBall")
        """
        cursor = self.breakpoints.on_code(address, bank)
        failure = f"{address if cursor.file else f'${cursor.address:04X}'} was not reached"
        return self._run_until(partial(self.breakpoints.rows_at, cursor), failure, frames, action, progress)

    def back_frame(self) -> None:
        """Go to the start of this frame, or from there to that of the one before: `debugger.back_frame()`."""
        if self.position > START:
            self.timeline.seek(self.position.frame - (not self.position.instruction))

    def back_scanline(self) -> None:
        """Go to the first instruction of this scanline, or from there to that of the one before.

        Example:
            debugger.step_scanline()
            debugger.back_scanline()
        """
        self._back(_line_starts)

    def back_instruction(self) -> None:
        """Go back by one instruction, into the frame before if need be: `debugger.back_instruction()`."""
        self._back(lambda trace: np.arange(len(trace)))

    def _back(self, goal: Goal) -> None:
        if self.position > START:
            frame, instruction = self.position
            trace = self._tracer.trace(frame if instruction else frame - 1)
            rows = goal(trace)
            earlier = rows[rows < (instruction or len(trace))]
            self.timeline.seek(Position(trace.frame, int(earlier.max(initial=0))))

    def _run_until(
        self, goal: Goal, failure: str, frames: int, action: int | None, progress: Progress
    ) -> Stop | None:
        for tried in range(whole_number(frames, "The number of frames", 1, MOST_FRAMES)):
            progress(tried / frames)
            arrived, stop = self._advance(action, goal, leaving=not tried)
            if arrived or stop:
                return stop
        return self._give_up(f"{failure} within {frames} frames.")

    def _give_up(self, message: str) -> Stop:
        self._reason = Stop(message), self.position, self.timeline.branch
        return self._reason[0]

    def _advance(
        self, action: int | None, goal: Goal | None = None, leaving: bool = False
    ) -> tuple[bool, Stop | None]:
        """Go on to the goal, a breakpoint, a JAM or the frame's end. Also says whether it was the goal."""
        arrived, stop = self._play_on(action, goal, leaving)
        self.breakpoints.note_play()
        self._reason = (stop, self.position, self.timeline.branch) if stop else None
        return arrived, stop

    def _play_on(self, action: int | None, goal: Goal | None, leaving: bool) -> tuple[bool, Stop | None]:
        (frame, start), reached = self.position, self.timeline.branch.reached
        if (start or self._stopped_at or self.timeline.console.jammed) and self.jam:
            return False, self._wait_at_jam()
        self._choose_input(action)
        target, arrived, stop = Position(frame + 1), False, None
        if goal or self.breakpoints.armed:
            trace = self._tracer.trace(frame)
            rows = goal(trace) if goal else np.empty(0)
            if arrived := bool(len(rows := rows[rows >= start + leaving])):
                target = Position(frame, int(rows[0]))
            # A frame that play has just run into has not had its first instruction checked.
            checked = leaving or start > 0 or self._stopped_at == (frame, 0)
            hit = self.breakpoints.first_hit(trace, start, checked)
            if hit and (at := Position(frame, hit.instruction)) <= target:
                target, stop = at, Stop(hit.message, hit.breakpoint)
        self.timeline.seek(target)
        # Looking for a JAM afterwards spares plain play the tracing. A recorded reset may have cleared it.
        suspect = self.timeline.console.jammed or (
            not self.timeline.console.frame and self.position.frame > frame
        )
        if suspect:
            arrived |= self._return_to_jam(frame, reached)
        self._stopped_at = self.position if stop or arrived else None
        if (suspect or self._stopped_at) and (jam := self.jam):
            message = f"{stop.message}. {jam}" if stop else str(jam)
            return False, Stop(message, stop.breakpoint if stop else None, jam)
        return arrived, stop

    def _return_to_jam(self, frame: int, reached: Position) -> bool:
        """Go back to the JAM that ended a frame, if one did, as though play had never passed it."""
        opcodes = self._tracer.trace(frame).rows["opcode"]
        if op.OPERATION[opcodes[-1]] != op.JAM:
            return False
        self.timeline.seek(Position(frame, len(opcodes) - 1))
        self.timeline.branch.reached = max(reached, self.position)
        return True

    def _wait_at_jam(self) -> Stop | None:
        """Only an edit can change a halted machine, so go to the next that is recorded, or else stay."""
        later = (edit.position for edit in self.timeline.branch.edits if edit.position > self.position)
        self.timeline.seek(next(later, self.position))
        jam = self.jam
        return Stop(str(jam), None, jam) if jam else None

    def _choose_input(self, action: int | None) -> None:
        timeline = self.timeline
        at_end = self.position.frame == timeline.branch.frames
        agent_plays = at_end and self.agent_player.playing
        if action is not None:
            if agent_plays:  # It watches, though another chooses.
                input_word(action)  # A bad one must cost no turn.
                self.agent_player.take_turn()
            timeline.press(action)
            self._frames_by_hand += at_end and action != Action.NOOP
        elif at_end and self.autoplay is None:
            timeline.press(Action.NOOP)
        elif at_end:
            frame = self.position.frame
            if timeline.console.game_over:
                timeline.edit(Edit(self.position, EditKind.RESET), undoable=False)
            timeline.press(self.agent_player.take_turn() if agent_plays else self._autoplay_action(frame))

    def _autoplay_action(self, frame: int) -> int:
        """It depends on the seed and the frame alone, so a reopened session plays on as it would have."""
        if frame >= len(self._drawn):  # Twice as many as are needed, so that they are seldom drawn again.
            self._drawn = bytes(islice(seeded_actions(self.rom.game, self._seed or 0), 2 * frame + 1))
        return self._drawn[frame]


def _line_starts(trace: FrameTrace) -> np.ndarray:
    return np.flatnonzero(np.diff(trace.scanlines, prepend=-1))
