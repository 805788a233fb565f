"""A pixel's chains as a tree of links, and where each leads. The Why and Trace panels share it."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from core.vcs.debugger.addresses import HARDWARE_ADDRESSES
from core.vcs.debugger.debugger import Debugger
from core.vcs.debugger.tia_words import in_words
from core.vcs.study.causes import GameCause
from core.vcs.trace.chains import Step, place_name
from core.vcs.trace.dataflow import CodeAddress
from core.vcs.trace.provenance import Provenance, RegisterChain
from widgets.common.parts import counted
from widgets.tracing.link_tree import Field, Section
from workbench.app.common.context import Context
from workbench.app.common.patching import ask_for_byte, ask_for_code

HEADINGS = ("At", "Instruction", "", "Byte", "Reads", "Writes")
_FIRST = ("shape", "colour", "blanking")
Namer = Callable[[GameCause], str]


class PatchLink(NamedTuple):
    """To the ROM byte that a step read, or else to its instruction."""

    step: Step


class WritersLink(NamedTuple):
    address: int


def chain_sections(why: Provenance, name: Namer, tv_format: str) -> Iterator[Section]:
    """Shape and colour are open at their strongest steps, and all the rest opens on request."""
    for chain in sorted(why.chains, key=lambda it: (it.role not in _FIRST, it.role == "position")):
        steps = [step for step in chain.steps if step not in chain.strongest]
        origins = [_remark(f"by {it.kind}", cause_field(it.cause, name, it.address)) for it in chain.origins]
        more = [
            Section(counted(len(steps), "more step"), [_step(step, name) for step in steps], open=False),
            Section(f"{counted(len(origins), 'cause')} behind it", origins, open=False),
        ]
        rows = [_step(step, name) for step in chain.strongest] or _unwritten(chain)
        value = "" if chain.role == "position" else f"${chain.value:02X}, "
        title = f"{chain.role}: {chain.register} = {value}{in_words(chain.register, chain.value, tv_format)}"
        yield Section(title, rows, chain.role in _FIRST, [each for each in more if each.rows])


def follow_link(context: Context, link: object) -> None:
    """The debugger must hold the game that the link is about."""
    context.do(lambda debugger: _follow(context, debugger, link))


def _follow(context: Context, debugger: Debugger, link: object) -> None:
    match link:
        case PatchLink(Step(source=GameCause(kind="rom", index=offset))):
            ask_for_byte(context, offset)
        case PatchLink(step):
            ask_for_code(
                context, debugger.disassemble(step.address, debugger.locate(step.offset)[1], 0, 0)[0]
            )
        case WritersLink(address):
            context.show_references(address)
        case CodeAddress(address, offset):
            context.show_code(address, debugger.locate(offset)[1] if offset >= 0 else None)
        case GameCause(kind="rom", index=offset):
            context.show_rom(offset)
        case GameCause(index=cell):
            context.select_cell(cell)
            context.show_panel("ram")


def _step(step: Step, name: Namer) -> list[Field]:
    code = CodeAddress(step.address, step.offset)
    return [
        Field(str(code), code),
        Field(step.text + (f" ×{step.times}" if step.times > 1 else ""), code),
        Field("Patch", PatchLink(step)) if step.offset >= 0 else Field(""),
        Field("" if step.value is None else f"${step.value:02X}"),
        cause_field(step.source, name, step.source_address),
        cause_field(step.target, name),
    ]


def _unwritten(chain: RegisterChain) -> list[list[Field]]:
    address = HARDWARE_ADDRESSES.get(chain.register.replace("POS", "RES").removeprefix("OLD"))
    link = None if address is None else WritersLink(address)
    return [_remark("set earlier", Field("Who writes it", link))]


def _remark(text: str, field: Field) -> list[Field]:
    return [Field(""), Field(text), Field(""), Field(""), field]


def cause_field(cause: GameCause | None, name: Namer, address: int | None = None) -> Field:
    if cause is None:
        return Field("")
    text = name(cause) if address is None else place_name(cause, address)
    return Field(text, cause if cause.kind in ("ram", "rom") else None)
