"""From the picture to the bytes that made it, and back."""

import copy
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from core.support.errors import WorkbenchError
from core.vcs.debugger.graphics import RomSprite, aim, drawn_bytes, sprite_at
from core.vcs.debugger.origins import OriginTracker
from core.vcs.debugger.patching import Patcher
from core.vcs.rerun.batch import Replay
from core.vcs.rom.patches import applied, checked_run
from core.vcs.study.outputs import Pixel
from core.vcs.timeline.edits import Edit, EditKind, Position
from core.vcs.timeline.picture import beam_of
from core.vcs.timeline.playhead import Playhead
from core.vcs.trace.provenance import LOOK_BACK, Provenance, trace_pixel

_FRAMES_REDRAWN = 2
"""The frame on the screen, and the one before, in which many games get the picture ready."""


class Drawer(Patcher):
    """The part of `Debugger` that traces the screen back to the ROM, and redraws it."""

    def why(self, x: int, y: int) -> Provenance:
        """Trace a pixel of `screen` back to ROM bytes and instructions, as `wb.why_pixel` does for a task.

        It looks back 16 frames, or to the latest edit if that is nearer.

        Args:
            x: The column, from 0 to 159.
            y: The row, from 0 at the top.

        Returns:
            A `Provenance`, whose `sources` are the ROM offsets to patch. Its frames are the timeline's.

        Example:
            debugger.run(100)
            debugger.repaint({debugger.why(80, 30).sources["colour"]: 0x44})
        """
        frame, branch = self._frame_showing(x, y), self.timeline.branch
        x, y, head = int(x), int(y), Playhead(copy.copy(self.console))
        first = Position(max(frame + 1 - LOOK_BACK, 0))
        edited = (edit.position for edit in branch.edits if first < edit.position < Position(frame + 1))
        for start in (*sorted(set(edited), reverse=True), first):
            head.go(branch, start)
            beam = beam_of(head.console)
            if head.position <= Position(frame) or (head.position.frame == frame and beam[:1:-1] < (y, x)):
                break
        began = head.position.frame
        replay = Replay(head.console.rom, head.console.save(), tuple(branch.actions[began : frame + 1]))
        covering = self._painter.objects(branch, self.timeline.playhead)[y, x]
        found = trace_pixel(replay, x, y, int(self.screen[y, x]), covering, self.names)
        chains = (
            replace(chain, steps=tuple(replace(step, frame=began + step.frame) for step in chain.steps))
            for chain in found.chains
        )
        return replace(found, chains=tuple(chains))

    def find_sprite(self, x: int, y: int) -> RomSprite:
        """The ROM bytes of the player, or the strip of playfield, at a pixel of `screen` or just beside it.

        The rows come as the screen has them, however they are stored, and are followed through RAM.

        Args:
            x: The column, from 0 to 159.
            y: The row, from 0 at the top.

        Returns:
            A `RomSprite`, with its `offsets` and `pixels`.

        Example:
            debugger = wb.Debugger("space_invaders")
            debugger.run(200)
            print(debugger.find_sprite(38, 190))
        """
        self._frame_showing(x, y)
        covering = self._painter.objects(self.timeline.branch, self.timeline.playhead)
        x, y = aim(covering, int(x), int(y))
        tracker = OriginTracker(self._tracer, self._redrawn_from.frame)
        sprite = sprite_at(tracker, self.rom, self._frame_showing(x, y), covering, x, y)
        return replace(sprite, found_at=self.position)

    def redraw(self, sprite: RomSprite, picture: str | Iterable) -> None:
        """Give a sprite another picture, as `repaint` does. Copies of it in RAM change with it.

        Args:
            sprite: From `find_sprite`.
            picture: As many rows as it has, from the top, each as on the screen: text such as "..####..",
                8 truth values, or a byte. One text may hold all the rows, with white space between them.

        Example:
            debugger = wb.Debugger("space_invaders")
            debugger.run(200)
            cannon = debugger.find_sprite(38, 190)
            debugger.redraw(cannon, cannon.pixels[::-1])
        """
        if not isinstance(sprite, RomSprite):
            raise WorkbenchError(f"A sprite comes from find_sprite; this is a {type(sprite).__name__}.")
        self._repaint(drawn_bytes(sprite, picture), sprite)

    def repaint(self, changes: Mapping[int, int]) -> None:
        """Patch graphics or colours so that `screen` shows it at once: the patch dates from two frames ago.

        The first call makes a branch, and those that follow stay on it. Each is one `undo`.

        Args:
            changes: The new bytes, by offset in the ROM's image.

        Example:
            debugger.run(100)
            debugger.repaint({0x700: 0xFF, 0x701: 0x81})
        """
        if not isinstance(changes, Mapping):
            raise WorkbenchError(f"Changes are a dict of bytes by offset, not a {type(changes).__name__}.")
        self._repaint(changes)

    def _repaint(self, changes: Mapping[int, int], sprite: RomSprite | None = None) -> None:
        old, since = self.rom.image, self._redrawn_from
        runs = sorted(checked_run(at, value, len(old)) for at, value in changes.items())
        if not (patch := tuple((at, run) for at, run in runs if not old.startswith(run, at))):
            return
        # An older patch of these bytes that comes after `since` would take the new one back.
        later = (it.position for it in self.timeline.branch.patches if since < it.position <= self.position)
        edits = [Edit(at, EditKind.PATCH, patch=patch) for at in dict.fromkeys((since, *later))]
        if sprite and sprite.copies:
            edits += self._copies_redrawn(sprite, old, applied(old, patch))
        self.timeline.revise(edits)

    def _copies_redrawn(self, sprite: RomSprite, old: bytes, new: bytes) -> Iterator[Edit]:
        """A copy may be worn, as a shield is. Once play has moved on, only an exact one is trusted."""
        head = Playhead(copy.copy(self.console))
        head.go(self.timeline.branch, self._redrawn_from)
        for offset, cell in sprite.copies:
            held, flipped = head.console.get(cell), old[offset] ^ new[offset]
            if flipped and (held == old[offset] or sprite.found_at == self.position):
                kind = EditKind.POKE if cell.kind == "ram" else EditKind.CARTRIDGE_POKE
                yield Edit(head.position, kind, cell.index, held & ~flipped | new[offset] & flipped)

    @property
    def _redrawn_from(self) -> Position:
        return Position(max(self.position.frame - _FRAMES_REDRAWN, 0))

    def _frame_showing(self, x: int, y: int) -> int:
        """The frame that drew a pixel of `screen`."""
        Pixel(x, y).check(len(self.console.screen))
        frame, instruction = self.position
        if instruction and (y, x) < self.beam[:1:-1]:
            return frame
        if not frame:
            raise WorkbenchError("This picture was drawn before frame 0. Step a frame first.")
        return frame - 1
