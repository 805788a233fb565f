"""Lists what users may rely on. `python -m tests.support.public_names` adds new entries to the listing."""

import ast
import inspect
from enum import Enum
from pathlib import Path
from typing import NamedTuple

import typer

import workbench as wb
from core.reporting.unit_matrix import UnitMatrix
from core.study.ledger import Cost
from core.study.truth import Truth
from core.vcs.debugger.annotation.annotations import Annotations
from core.vcs.debugger.breakpoints.breakpoints import Breakpoints
from core.vcs.debugger.names import Names
from core.vcs.debugger.search import RamSearch
from core.vcs.debugger.timing import Timing
from core.vcs.debugger.write_log import WriteLog
from oracle.units.unit import Unit
from workbench.cli import app
from workbench.import_guard import PACKAGES

LISTING = Path(__file__).parents[2] / "docs" / "public-names.txt"
OPENING = """# These keep working in every later release. Each call may gain optional arguments.
# A default that is not a plain value shows as ...; a name after "returned" is a class that calls return.
"""
RETURNED = {
    Annotations: ("comment", "coverage", "find", "label", "mark", "references"),
    Breakpoints: (
        *("break_at", "break_on_scanlines", "break_when", "change", "clear", "hits", "log", "remove"),
        *("restart", "toggle", "watch"),
    ),
    Cost: ("derailed", "frames", "observed_frames", "runs", "seconds", "vanished"),
    Names: ("annotate", "cell", "load_symbols", "of_cell", "rename"),
    RamSearch: ("back", "candidates", "narrow", "start"),
    Timing: ("executed", "mark", "scanlines", "since_mark", "since_wsync", "writes"),
    Truth: ("derailed_share", "lag", "protocol", "scored", "values", "vanished_share"),
    Unit: ("baseline", "contributions", "graph", "id", "inputs", "lesson", "slopes", "task", "values"),
    UnitMatrix: ("methods", "result", "results", "save", "units"),
    WriteLog: ("table", "to_csv"),
}
# Our own packages need these, and users do not.
INTERNAL = {
    *(
        "check",
        "detail",
        "read",
        "shared",
        "ledger",
        "on_partial",
        "chip_bytes",
        "buffer_bytes",
        "extra_repr",
        "stored_screen",
        "stored_y",
    ),
    *(
        "GameCause.site",
        "Rom.game",
        "Rom.scheme",
        "Debugger.previous_ram",
        "Console.trace",
        "Subject.checked_lag",
        "Debugger.unsaved",
        "Debugger.mark_saved",
    ),
    *("State.buffers", "State.chips", "State.load_into", "State.random_draws", "State.tally"),
    *(
        "GameTask.chosen",
        "GameTask.outcomes",
        "GameTask.replay",
        "GameTask.undisturbed",
        "DataFlowGraph.flow",
    ),
}
INTERNAL_MEMBERS = {
    "Agent": "actions_in action_count digest hidden inputs is_due step",
    "AgentMemory": "hidden_bytes packed screen_bytes stack_bytes unpacked",
    "AgentMoment": "ask drawn painted_out redraw replay replays settled views",
    "Console": "apply_patch",
    "ConsoleChip": "fork sockets switched_on waiting",
    "Controls": "from_word",
    "Debugger": "agent_player",
    "EventReport": "chart details extent history landmarks method pictures stills table telling_still",
    "Explanation": "drew fitting_claim",
    "GameCause": "by_name",
    "GameTask": "on",
    "GameEvent": "noun",
    "Loudness": "highest",
    "Method": "annotated_claim",
    "Netlist": "digest rails",
    "Network": "activations forward",
    "Oracle": "remembered over_play",
    "Pitch": "highest",
    "Preprocessing": "to_screen",
    "Protocol": "by_claim variation_of",
    "Rom": "came_from former_path game_md5 guessed inherited layout resembles rivals settled",
    "RomSettings": "applied_to changed has_rules pairs parse",
    "Score": "undefined",
    "Simulator": "activity_digest advance digest elsewhere hold holds retire rows rung vary_inputs words",
    "State": "jitter_draws",
    "Subject": "why_empty",
}
"""The same, by class. Each holds for its subclasses too."""
# Users receive these, and never make them.
NOT_CONSTRUCTED = {
    *(
        "AgentMemory",
        "AgentMoment",
        "ClosedLoopTruth",
        "Coalitions",
        "DataFlowGraph",
        "Effects",
        "Explanation",
        "Footprints",
        "LabelCheck",
        "Leaderboard",
        "Method",
        "Output",
    ),
    *("Parameter", "Protocol", "Provenance", "Rom", "Score", "State", "Subject"),
    *("ChipMap", "EventReport", "Hunch", "LesionTrial", "MarkedAnswer", "MethodComparison", "Netlist"),
    *("PairedRows", "RamTruth", "RedrawTruth", "RomSprite", "SaliencyMap"),
}


class Call(NamedTuple):
    """Each argument's default, as source, or None if it is required."""

    positional: list[tuple[str, str | None]]
    keywords: dict[str, str | None]


def present_entries():
    entries = ["wb.__version__"]
    for name in wb.__all__:
        entries += _entries(f"wb.{name}", getattr(wb, name), name not in NOT_CONSTRUCTED)
    for cls, members in RETURNED.items():
        entries += _member_entries(f"returned {cls.__name__}", cls, _members(cls) & {*members})
    for method in wb.list_methods():
        if method.function.__module__.startswith("methods."):
            entries.append(
                f"method {method.id}({', '.join(f'{k}={v!r}' for k, v in method.defaults.items())})"
            )
    root = typer.main.get_command(app)
    for name, command in {"": root, **root.commands}.items():
        words = f"vcs-workbench {name}".strip()
        entries.append(words)
        entries += [f"{words} {flag}" for flag in _flags(command)]
    return entries


def listed_entries():
    return [line for line in LISTING.read_text(encoding="utf-8").splitlines() if not line.startswith("#")]


def broken(promised, present):
    """The promised entries that the present ones no longer keep."""
    now = {entry.partition("(")[0]: entry for entry in present}
    return [old for old in promised if not _keeps(now.get(old.partition("(")[0]), old)]


def _keeps(new, old):
    if new is None or "(" not in new or "(" not in old:
        return new == old
    before, after = _call(old), _call(new)
    was, now = (dict(call.positional) | call.keywords for call in (before, after))
    order = [name for name, _ in before.positional]
    return (
        order == [name for name, _ in after.positional[: len(order)]]
        and all(name in now and default in (None, now[name]) for name, default in was.items())
        and all(now[name] is not None for name in now.keys() - was.keys())
    )


def _call(entry):
    given = ast.parse(f"def f({entry.partition('(')[2]}: ...").body[0].args
    defaults = [None] * (len(given.args) - len(given.defaults)) + given.defaults
    positional, keywords = (
        [(each.arg, value and ast.unparse(value)) for each, value in zip(*pair, strict=True)]
        for pair in [(given.args, defaults), (given.kwonlyargs, given.kw_defaults)]
    )
    return Call(positional, dict(keywords) | ({"**": "..."} if given.kwarg else {}))


def _entries(name, thing, constructed):
    if not inspect.isclass(thing):
        return [name + _signature(thing)]
    if issubclass(thing, Enum):
        return [name, *(f"{name}.{key} = {each.value}" for key, each in thing.__members__.items())]
    opening = name + (_signature(thing) if constructed and not issubclass(thing, Exception) else "")
    return [opening, *_member_entries(name, thing, _members(thing))]


def _member_entries(name, cls, members):
    inherited = " ".join(INTERNAL_MEMBERS.get(base.__name__, "") for base in cls.__mro__)
    for member in sorted(members - {*inherited.split()}):
        if not member.startswith("_") and not {member, f"{cls.__name__}.{member}"} & INTERNAL:
            value = getattr(cls, member, None)
            yield f"{name}.{member}{_signature(value) if callable(value) else ''}"


def _members(cls):
    """What our own classes define, declare or assign to `self`."""
    members = set()
    for base in cls.__mro__:
        if base.__module__.partition(".")[0] in (*PACKAGES, "workbench"):
            members |= {*vars(base), *vars(base).get("__annotations__", ())}
            members |= {
                node.attr
                for node in ast.walk(ast.parse(inspect.getsource(base)))
                if isinstance(node, ast.Attribute)
                and isinstance(node.ctx, ast.Store)
                and ast.unparse(node.value) == "self"
            }
    return members


def _signature(function):
    class Other:
        def __repr__(self):
            return "..."

    def bare(each):
        plain = each.default is each.empty or type(each.default) in (bool, int, float, str, type(None))
        return each.replace(annotation=each.empty, default=each.default if plain else Other())

    parameters = inspect.signature(function).parameters.values()
    return str(inspect.Signature([bare(each) for each in parameters if each.name not in {"self", *INTERNAL}]))


def _flags(command):
    arguments = [each for each in command.params if each.param_type_name == "argument"]
    for place, each in enumerate(arguments, 1):
        yield f"argument {place}: {each.metavar}{'...' * (each.nargs != 1)}{' required' * each.required}"
    for each in command.params:
        if each not in arguments:
            value = "" if each.is_flag else " VALUE" if each.default is None else f" {each.default}"
            ending = f"{value}{' repeated' * each.multiple}{' required' * each.required}"
            yield from (flag + ending for flag in (*each.opts, *each.secondary_opts))


if __name__ == "__main__":
    present = present_entries()
    if lost := broken(listed_entries(), present):
        raise SystemExit("\n".join(["These would stop working:", *lost]))
    LISTING.write_text(OPENING + "\n".join(present) + "\n", encoding="utf-8", newline="\n")
