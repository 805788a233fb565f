"""Asking for a patch at a line of code, for any panel that shows the ROM."""

import re
from collections.abc import Callable

from core.support.checks import whole_number
from core.support.errors import WorkbenchError
from core.vcs.debugger.addresses import bank_count, parse_number
from core.vcs.debugger.debugger import Debugger
from core.vcs.debugger.disassembly import Line
from core.vcs.rom.assembler import hex_bytes
from core.vcs.rom.patches import checked_run
from widgets.common.numbers import signed, tell_rule, write_signs
from widgets.common.parts import counted
from widgets.debugger.patch_dialog import PatchDialog, PatchOutlook
from workbench.app.common.context import Context

_BYTES = "Such as $EA, #234 or %11101010."


def ask_for_code(context: Context, line: Line) -> None:
    def foresee(text: str) -> PatchOutlook:
        done = context.debugger.assemble(line.address, _lines(text), line.bank, overwrite=True, dry_run=True)
        return PatchOutlook(f"{_hex(done.data)}\n{done}", overwrites=len(done.replaced) > 1)

    def patch(debugger: Debugger, text: str) -> str:
        return str(debugger.assemble(line.address, _lines(text), line.bank, overwrite=True))

    _ask(
        context,
        "Assemble",
        "Write as for dasm, with \\ between instructions.",
        line,
        line.text,
        foresee,
        patch,
    )


def ask_for_bytes(context: Context, line: Line) -> None:
    def foresee(text: str) -> PatchOutlook:
        debugger = context.debugger
        offset = debugger.offset_of(line.address, line.bank)
        _, data = checked_run(offset, _bytes(text), len(debugger.rom.image))
        old = _hex(debugger.rom.image[offset : offset + len(data)])
        words = f"{counted(len(data), 'byte')} in place of {old}, at ROM offset ${offset:04X}."
        return PatchOutlook(words, overwrites=len(data) > len(line.data))

    def patch(debugger: Debugger, text: str) -> str:
        debugger.patch_rom(debugger.offset_of(line.address, line.bank), _bytes(text))
        return ""

    _ask(context, "Edit bytes", _BYTES, line, signed(_hex(line.data), 16), foresee, patch)


def ask_for_byte(context: Context, offset: int) -> None:
    """For a byte that the picture is made from, so that the screen shows the change at once."""

    def foresee(text: str) -> PatchOutlook:
        _, data = checked_run(offset, _bytes(text), len(context.debugger.rom.image))
        bits = " ".join(f"%{value:08b}" for value in data)
        return PatchOutlook(f"{bits}, at ROM offset ${offset:04X}.", overwrites=len(data) > 1)

    def patch(debugger: Debugger, text: str) -> str:
        debugger.repaint(dict(enumerate(_bytes(text), offset)))
        return ""

    line = context.debugger.annotations.disassembler().bytes_at(offset, 1)
    _ask(context, "Edit byte", _BYTES, line, signed(_hex(line.data), 16), foresee, patch)


def _ask(
    context: Context,
    title: str,
    hint: str,
    line: Line,
    text: str,
    foresee: Callable[[str], PatchOutlook],
    patch: Callable[[Debugger, str], str],
) -> None:
    def apply(debugger: Debugger, text: str) -> None:
        words = patch(debugger, text)
        context.notify(f"Patched ${line.address:04X} on the branch {debugger.timeline.branch.name}. {words}")

    context.set_playing(False)
    try:
        context.debugger.offset_of(line.address, line.bank)
    except WorkbenchError as error:
        return context.notify(str(error), error=True)
    bank = f" in bank {line.bank}" if bank_count(context.debugger.rom) > 1 else ""
    place = f"${line.address:04X}{bank} holds {line.text}. {hint}"
    dialog = PatchDialog(title, place, text, foresee, context.window)
    (write_signs if hint == _BYTES else tell_rule)(dialog.field)
    dialog.chosen.connect(lambda text: context.do(lambda it: apply(it, text)))
    context.game_changed.connect(dialog.close)
    dialog.open()


def _lines(text: str) -> str:
    return text.replace("\\", "\n")


def _hex(data: bytes) -> str:
    return data.hex(" ").upper()


def _bytes(text: str) -> bytes:
    """`#177` and `%10110001` may stand among the hex."""

    def in_hex(number: re.Match[str]) -> str:
        return f"{whole_number(parse_number(number[0].lstrip('#')), 'A byte', 0, 255):02X}"

    return hex_bytes(re.sub(r"[#%]\d+", in_hex, text))
