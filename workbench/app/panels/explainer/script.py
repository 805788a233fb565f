"""Copy as Python: a script that gives the results on show."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import groupby

from PySide6.QtGui import QGuiApplication

from core.study.method import REGISTRY
from core.study.protocol import Protocol, load_protocol
from core.study.results import Explanation
from core.study.study import Study
from core.support.errors import WorkbenchError
from core.support.progress import Progress
from core.support.text import visible
from core.vcs.console.controls import input_word
from core.vcs.debugger.debugger import Debugger
from core.vcs.debugger.play import BranchRecord, Play
from core.vcs.rom.rom import Rom, load_rom
from core.vcs.study.causes import RAM_CAUSES
from core.vcs.study.own_outputs import OwnOutput
from core.vcs.study.task import GameTask
from core.vcs.timeline.edits import Edit, EditKind, Position
from sessions.file import save_session
from sessions.session import Session
from workbench.app.common import dialogs
from workbench.app.common.context import Context
from workbench.app.explainer.explainer import Explainer
from workbench.comparison.answering import Request
from workbench.plugins.loading import loaded_plugins


def replay_lines(task: GameTask, play: Play, game: str, progress: Progress) -> list[str] | None:
    """Lines that play the game up to the task and make it; None if the play never was in its state."""
    if play.start != Debugger(task.rom.original, power_on=play.power_on).timeline.start:
        return None
    debugger = Debugger.from_play(play, task.rom, progress=progress)
    for record, branch in zip(play.branches, debugger.timeline.branches, strict=True):
        for frame in _frames_numbered(task.state.frame, record):
            debugger.seek(frame, branch, progress=progress)
            if debugger.console.save() == task.state:
                causes = "" if task.causes == RAM_CAUSES else f", [wb.{', wb.'.join(map(repr, task.causes))}]"
                output = (
                    repr(task.output.name) if isinstance(task.output, OwnOutput) else f"wb.{task.output!r}"
                )
                policy = f", policy={task.system.policy.name!r}" if task.system.policy else ""
                return [
                    f"debugger = wb.Debugger({_loading(game, task.rom)}{', power_on=True' * play.power_on})",
                    *_play_lines(record, frame),
                    f"task = wb.Task(debugger.console, {list(task.actions)}, {output}{causes}{policy})",
                ]
    return None


def _loading(game: str, rom: Rom) -> str:
    """An expression for the ROM, with its scheme and its game where the file alone does not give them."""
    with suppress(WorkbenchError):
        if ((plain := load_rom(game)).scheme, plain.game) == (rom.scheme, rom.game):
            return repr(game)
    return f"wb.load_rom({game!r}, {replace(rom.settled, scheme=rom.scheme, like=rom.game.id or None)})"


def script(
    task: GameTask,
    making: list[str],
    explanations: Iterable[Explanation],
    protocol: Protocol,
    request: Request | None = None,
) -> str:
    """`making` are the lines that make the `task`. With a `request` that has a claim, it compares on that."""
    known = [each for each in explanations if each.method in REGISTRY]
    ids = {each.method for each in known}
    plugins = [each for each in loaded_plugins() if each.own_code or ids & {m.id for m in each.methods}]
    rules = "'standard'" if protocol == load_protocol() else f"wb.{protocol!r}"
    lines = [f"# {visible(str(task), keep='')}", "import workbench as wb", ""]
    lines += [f"wb.load_plugin({str(each.path)!r})" for each in plugins]
    if request and request.claim:
        return "\n".join([*lines, *making, "", *_comparing(task, known, request, rules), ""])
    lines += [*making, "", "explanations = ["]
    for each in known:
        options = {"seed": each.seed, "budget": protocol.budget} | _changed(each)
        arguments = ", ".join(f"{name}={value!r}" for name, value in options.items())
        lines.append(f"    wb.explain({each.method!r}, task, {arguments}),")
    lines += ["]", "oracle = wb.Oracle(task)", "for explanation in explanations:"]
    lines += [f"    score = oracle.score(explanation, {rules})"]
    return "\n".join([*lines, "    print(explanation.method, score.F, score.S, score.M)", ""])


def _changed(explanation: Explanation) -> dict[str, object]:
    """The names are the method's own, since those in a session could be any text, and so code."""
    defaults = REGISTRY[explanation.method].defaults
    given = {name: explanation.parameters.get(name, default) for name, default in defaults.items()}
    return {name: value for name, value in given.items() if value != defaults[name]}


def _comparing(task: GameTask, known: list[Explanation], request: Request, rules: str) -> Iterator[str]:
    asked, question = "task", request.question
    if question and question.task == task and question.baseline is not None:
        asked = f"wb.Question(task, {question.claim!r}, {question.baseline.tolist()})"
    parameters = {each.method: _changed(each) for each in known}
    arguments = f"{asked}, list(parameters), {request.claim!r}, parameters=parameters, protocol={rules}"
    yield f"parameters = {parameters!r}"
    yield f"comparison = wb.compare_methods({arguments})"
    yield "print(comparison)"


def _frames_numbered(number: int, record: BranchRecord) -> list[int]:
    """The frames of a branch that lie so many after its start or after a reset."""
    starts = [
        0,
        *(edit.position.frame for edit in record.edits if edit.kind in (EditKind.RESET, EditKind.POWER)),
    ]
    return [start + number for start in starts if start + number <= len(record.actions)]


def _play_lines(record: BranchRecord, frame: int) -> Iterator[str]:
    at = Position(0)
    for edit in [*(each for each in record.edits if each.position <= Position(frame)), None]:
        goal = edit.position if edit else Position(frame)
        actions = map(input_word, record.actions[at.frame : goal.frame])
        runs = [(action, len([*run])) for action, run in groupby(actions)]
        if runs:
            yield f"for action, frames in {runs}:"
            yield "    debugger.run(frames, action)"
        if steps := goal.instruction - (0 if runs else at.instruction):
            yield f"for _ in range({steps}):"
            yield f"    debugger.step_instruction({input_word(record.actions[goal.frame])!r})"
        if edit and edit.patch:
            yield from (f"debugger.patch_rom({offset:#x}, {run!r})" for offset, run in edit.patch)
        elif edit:
            yield f"debugger.{_call(edit)}"
        at = goal


def _call(edit: Edit) -> str:
    return {
        EditKind.POKE: f"poke({edit.cell}, {edit.value})",
        EditKind.CARTRIDGE_POKE: f"poke_cartridge({edit.cell}, {edit.value})",
        EditKind.CLAMP: f"clamp({edit.cell}, {edit.value})",
        EditKind.RELEASE: f"release({edit.cell})",
        EditKind.REGISTER: f"set_register({edit.register!r}, {edit.value})",
        EditKind.SWITCHES: f"set_switches(wb.Switches({edit.value}))",
        EditKind.RESET: "reset_game()",
        EditKind.POWER: "power_cycle()",
    }[edit.kind]


def copy_as_python(context: Context) -> None:
    """The script replays the game. A task that this play does not lead to is saved in a file for it."""
    context.set_playing(False)
    explainer = Explainer.of(context)
    if (study := explainer.current.study) is None:
        return context.notify("There is no task to copy yet.")
    task, request = study.task, explainer.answers.request()
    game = (
        context.source_of(task.rom.original) or f"{task.rom.name}.bin"
    )  # Or else a name for the user to correct.
    found = [each.explanation for each in explainer.answers.findings().values()]

    def copy(making: list[str] | None) -> None:
        if making is None:
            path = dialogs.ask_for_path(context, "Save the task for the script", "Sessions (*.h5)", "task.h5")
            if path is None:
                return
            try:
                save_session(Session(task.rom, [Study(task, stored_screen=study.screen)]), path)
            except WorkbenchError as error:
                return dialogs.show_error(context.window, error)
            making = [f"task = wb.load_session({str(path)!r}, {game!r}).studies[0].task"]
        QGuiApplication.clipboard().setText(script(task, making, found, request.protocol, request))
        context.notify("Copied a script that gives these results.")

    if explainer.current.in_debugger:
        play = context.debugger.export()
        context.worker.start(
            "Writing the script", lambda job: replay_lines(task, play, game, job.progress), copy
        )
    else:
        copy(None)
