"""The branches of one play, the present position in them, and the changes that can be undone."""

import copy
from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

from core.support.checks import whole_number
from core.support.errors import WorkbenchError
from core.support.progress import Progress, quiet
from core.vcs.console.console import Console
from core.vcs.console.controls import input_word
from core.vcs.hardware.frame import INSTRUCTIONS_PER_STEP
from core.vcs.timeline.edits import Edit, Position
from core.vcs.timeline.inputs import AnyInputs, appended
from core.vcs.timeline.playhead import Playhead
from core.vcs.timeline.run import Branch


class Change(NamedTuple):
    """What one undo takes back: edits on `branch`, or else the making or the removal of `branch`."""

    title: str
    branch: Branch
    position: Position
    edits: tuple[Edit, ...] = ()
    removed_from: int | None = None
    """The place in the list that a removed branch had. Parents stay before their children."""


class Timeline:
    """Everything played from one start.

    A change to the past of a branch leaves that branch as it is and makes a new one. After an edit the
    new branch keeps the later inputs and edits, so that the two differ by that edit alone.
    """

    def __init__(self, console: Console) -> None:
        self.start = console.save()
        self.branch = Branch(self.start, "Original")
        """The branch that the console is on."""
        self.branches = [self.branch]
        self.revision = 0
        """Rises with every edit, changed input, undo and redo."""
        self.keeps_inputs = True
        """If not, an edit ends its branch, so that an agent can play on and answer it."""
        self.playhead, self._read_ahead = Playhead(copy.copy(console)), Playhead(copy.copy(console))
        self._done: list[Change] = []
        self._undone: list[Change] = []

    @property
    def console(self) -> Console:
        """The machine at the present position. Only read it: the timeline knows nothing of changes to it."""
        return self.playhead.console

    @property
    def position(self) -> Position:
        return self.playhead.position

    def seek(self, target: Position | int, branch: Branch | None = None, progress: Progress = quiet) -> None:
        """Go to a position or a frame. It is quick up to `branch.replayed`; cancelling changes nothing."""
        branch = self._known(branch or self.branch)
        frame, instruction = target if isinstance(target, tuple) else (target, 0)
        frame = whole_number(frame, "The frame", 0, branch.frames)
        most = INSTRUCTIONS_PER_STEP * (frame < branch.frames)
        target = Position(frame, whole_number(instruction, "The instruction", 0, most))
        if frame > branch.replayed + 1:
            for other in self.branches:
                branch.reuse_replay(other)
            self._read_ahead.go(branch, Position(frame), progress)
        self.playhead.go(branch, target)
        self.branch, branch.reached = branch, max(branch.reached, self.position)

    def catch_up(self, frames: int) -> bool:
        """Replay up to so many of the frames that are slow to reach. Returns whether none is left."""
        branch = self.branch
        if branch.replayed < branch.frames:
            self._read_ahead.go(branch, Position(min(branch.replayed + frames, branch.frames)))
        return branch.replayed == branch.frames

    def press(self, action: int) -> None:
        """Make this the input of the next frame. If another was recorded, the inputs after it go too."""
        action, frame, branch = input_word(action), self.position.frame, self.branch
        if frame == branch.frames:
            branch.actions = appended(branch.actions, action)
        elif not self.position.instruction and action != branch.actions[frame]:
            if self.position < branch.reached:
                branch = self._fork()
                self._record(Change("Play differently", branch, self.position))
            kept = (edit for edit in branch.edits if edit.position <= self.position)
            branch.rewrite(appended(branch.actions[:frame], action), kept)
            self.seek(self.position, branch)
            self.revision += 1

    def edit(self, edit: Edit, undoable: bool = True, amend: bool = False) -> None:
        """Make an edit, whose position must be the present one.

        A patch makes a branch even at the end of one, unless it is to `amend` the patch that made this.
        """
        branch = self.branch
        amends = amend and branch.fork == self.position in (each.position for each in branch.patches)
        if forks := self.position < branch.reached or (bool(edit.patch) and not amends):
            branch = self._fork("Patch" if edit.patch else "Branch")
        change = Change(str(edit), branch, self.position, () if forks else (edit,))
        actions, edits = branch.actions, branch.edits
        if not self.keeps_inputs:
            actions = actions[: self.position.frame + bool(self.position.instruction)]
            edits = tuple(each for each in edits if each.position <= self.position)
        branch.rewrite(actions, (*edits, edit))
        self.seek(self.position, branch)
        if undoable:
            self._record(change)

    def add_branch(
        self, title: str, parent: Branch, fork: Position, actions: AnyInputs, edits: tuple[Edit, ...]
    ) -> Branch:
        """Add another history, which leaves its parent's at `fork`, and stay on the present branch."""
        branch = Branch(self.start, self._free_name(title), self._known(parent), fork)
        branch.rewrite(actions, edits)
        branch.reuse_replay(parent)
        branch.reached = Position(branch.frames)  # So that playing otherwise on it leaves it whole.
        self.branches.append(branch)
        self._record(Change(f"Add {branch.name}", branch, fork))
        return branch

    def revise(self, edits: Sequence[Edit]) -> None:
        """Patch the recent past as one change, and stay at the present position. The first edit is earliest.

        That makes a branch, unless this one has a patch of its own and nothing later has been seen on it.
        """
        branch, now = self.branch, self.position
        has_patch = branch.parent and any(each.position >= branch.fork for each in branch.patches)
        if forks := not has_patch or now < branch.reached:
            branch = self._fork("Patch")
        branch.fork = min(branch.fork, edits[0].position)
        branch.rewrite(branch.actions, (*branch.edits, *edits))
        self.playhead.go(branch, now)  # It is near, so there is no need to read ahead.
        self.seek(self.position, branch)
        self._record(Change(str(edits[0]), branch, now, () if forks else tuple(edits)))

    def remove(self, branch: Branch) -> None:
        """Drop a branch other than the first."""
        if self._known(branch).parent is None:
            raise WorkbenchError("The first branch cannot be removed.")
        place = self.branches.index(branch)
        self._drop(branch, branch.fork)
        self._record(Change(f"Remove {branch.name}", branch, branch.fork, removed_from=place))

    def take_history(self, other: "Timeline") -> None:
        """Go on with the branches and the undo history of a timeline that has the same start."""
        self.branches, self._done, self._undone = other.branches, other._done, other._undone

    def parent_of(self, branch: Branch) -> Branch | None:
        """The nearest ancestor that has not been removed."""
        parent = branch.parent
        while parent and parent not in self.branches:
            parent = parent.parent
        return parent

    def original_of(self, branch: Branch) -> Branch | None:
        """What to compare a branch with: its parent, but for a patch the nearest ancestor with none."""
        parent = self.parent_of(branch)
        if parent and parent.patches != branch.patches:
            while parent.patches and (older := self.parent_of(parent)):
                parent = older
        return parent

    @property
    def undo_title(self) -> str | None:
        """What `undo` would take back, if anything."""
        return self._done[-1].title if self._done else None

    @property
    def redo_title(self) -> str | None:
        return self._undone[-1].title if self._undone else None

    def undo(self) -> None:
        """Take back the latest change and go to where it was made. A branch that it made goes with it."""
        self._undo_or_redo(self._done, self._undone, forwards=False)

    def redo(self) -> None:
        self._undo_or_redo(self._undone, self._done, forwards=True)

    def _undo_or_redo(self, source: list[Change], sink: list[Change], forwards: bool) -> None:
        if not source:
            return
        sink.append(change := source.pop())
        self.revision += 1
        branch = change.branch
        if change.edits:
            edits = list(branch.edits)
            if forwards:
                edits += change.edits
            else:  # The same edit may have been made twice, with another in between.
                for made in change.edits:
                    del edits[max(index for index, edit in enumerate(edits) if edit == made)]
            branch.rewrite(branch.actions, edits)
            self.seek(change.position, branch)
        elif forwards == bool(change.removed_from):
            self._drop(branch, change.position)
        else:
            self.branches.insert(change.removed_from or len(self.branches), branch)
            self.seek(change.position, branch)

    def _record(self, change: Change) -> None:
        self._done.append(change)
        self._undone.clear()
        self.revision += 1

    def _free_name(self, title: str) -> str:
        taken = {branch.name for branch in self.branches}
        return next(name for number in count(1) if (name := f"{title} {number}") not in taken)

    def _fork(self, title: str = "Branch") -> Branch:
        branch = Branch(self.start, self._free_name(title), self.branch, self.position)
        branch.rewrite(self.branch.actions, self.branch.edits)
        branch.reuse_replay(self.branch)
        self.branches.append(branch)
        return branch

    def _drop(self, branch: Branch, back_to: Position) -> None:
        if branch is self.branch:
            parent = self.parent_of(branch) or self.branches[0]
            self.seek(min(back_to, Position(parent.frames)), parent)
        self.branches.remove(branch)

    def _known(self, branch: Branch) -> Branch:
        if branch not in self.branches:
            raise WorkbenchError(f"{branch!r} is not a branch of this timeline.")
        return branch
