"""The `explain` command: one task, with no display."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from workbench.cli.options import (
    Plugins,
    ProtocolName,
    killed_by_interrupt,
    listed,
    load_plugins,
)
from workbench.cli.rom_options import RomOptions, with_rom_options
from workbench.cli.terminal import complain, print_table, progress_bar


@with_rom_options
def explain(
    target: Annotated[str, Argument(metavar="TARGET", help="A game id, a ROM file or a session.")],
    methods: Annotated[
        str | None,
        Option(metavar="A,B", help="Method ids; by default those kept with the task, or else three."),
    ] = None,
    figure: Annotated[
        Path | None, Option(metavar="FILE", help="Draw it as .png, .svg or .pdf, or over time as .gif.")
    ] = None,
    claim: Annotated[
        str | None,
        Option(metavar="NAME", help="Mark the methods on one claim, such as slope, or each on its own: own."),
    ] = None,
    moments: Annotated[int, Option(min=1, max=120, metavar="N", help="The pages of a .gif.")] = 12,
    every: Annotated[int, Option(min=1, max=600, metavar="N", help="Frames between those pages.")] = 4,
    output: Annotated[
        str | None,
        Option(metavar="WHAT", help="What to explain, such as ram:ball_x, x:BL, pixel:80,100 or score."),
    ] = None,
    frame: Annotated[
        int | None,
        Option(
            min=0, max=1_000_000, metavar="N", help="Start at this frame of the session or of seeded play."
        ),
    ] = None,
    horizon: Annotated[
        int | None, Option(min=1, max=3600, metavar="N", help="Frames until the output is read.")
    ] = None,
    task: Annotated[
        int | None,
        Option(min=1, metavar="N", help="Which of a session's tasks, from 1; by default the last."),
    ] = None,
    event: Annotated[
        str | None,
        Option(metavar="KIND", help="Explain an event instead: life, conceded, point, collision or latest."),
    ] = None,
    back: Annotated[int | None, Option(metavar="N", help="Frames before the event to search.")] = None,
    ahead: Annotated[int | None, Option(metavar="N", help="Frames after it with no other like it.")] = None,
    player: Annotated[int | None, Option(metavar="N", help="Whose inputs might have avoided it.")] = None,
    protocol: ProtocolName = "standard",
    rom: Annotated[str | None, Option(metavar="FILE", help="The session's ROM, if it is not found.")] = None,
    plugin: Plugins = None,
    *,
    run_as: RomOptions,
) -> int:
    """Compare methods with the truth on one task, or explain an event.

    It prints a table and can draw a figure, with no display.
    """
    from core.study.claims import checked_claim
    from core.study.method import ORACLE
    from core.study.protocol import load_protocol
    from core.support.checks import as_path
    from core.support.errors import WorkbenchError
    from core.support.progress import part
    from core.support.text import visible
    from sessions.file import is_session
    from workbench.batch.sources import under_protocol
    from workbench.comparison import fairness
    from workbench.comparison.naming import question
    from workbench.evaluation import check_methods_of
    from workbench.figure import marking
    from workbench.figure.animation import save_animation
    from workbench.figure.choosing import choose_study, inputs_from, names_of, open_target
    from workbench.figure.comparing import GRAPH_HEADINGS, HEADINGS, compare, graph_table, table
    from workbench.figure.page import figure_format, save_figure
    from workbench.figure.side_by_side import compare_methods
    from workbench.recording import restart_note
    from workbench.registry import find_method

    animated = figure is not None and figure.suffix.lower() == ".gif" and event is None
    if figure is not None and not animated:
        figure_format(figure)
    limits = {"back": back, "ahead": ahead, "player": player}
    given = {name: limit for name, limit in limits.items() if limit is not None}
    if event is None and given:
        raise WorkbenchError(f"--{next(iter(given))} goes with --event.")
    if event is not None and (methods, output, horizon, task, claim) != (None,) * 5:
        raise WorkbenchError(
            "An event is no task: leave out --methods, --claim, --output, --horizon and --task."
        )
    if claim not in (None, fairness.OWN):
        checked_claim(claim)
    if is_session(target):
        run_as.refuse()
    load_plugins(plugin)
    rules = load_protocol(protocol)
    session = open_target(target, rom, lambda game: under_protocol(run_as.load(game), rules))
    if event is not None:
        from workbench.cli.explain_event import show_event

        complain(*session.notices)
        show_event(session, event, frame, rules.seed, given, figure)
        return 0
    check_methods_of(rules)
    claim = claim or (fairness.OWN if rules.by_claim else None)
    known = names_of(session)
    names = known.cells()
    complain(*session.notices, *known.symbols.notices)
    with killed_by_interrupt(), progress_bar("Explaining") as progress:
        study = choose_study(
            session,
            rules,
            number=task,
            frame=frame,
            horizon=horizon,
            output=output,
            progress=part(progress, 0, 0.1),
        )
        if not claim and study.marked and not study.findings and not methods:
            claim = fairness.OWN
        kept = list(dict.fromkeys(each.method for each in fairness.explanations_in(study)))
        fitting = [
            id for id in kept if claim not in fairness.USUAL_METHODS or claim in fairness.claims_of(id, study)
        ]
        usual = fairness.USUAL_METHODS.get(claim or "", fairness.FIRST_METHODS)
        chosen = [id for id in listed(methods) or fitting or usual if id != ORACLE]
        for id in chosen:
            if id not in kept:  # A kept result can be shown without its plug-in.
                find_method(id)
        stage = part(progress, 0.1, 0.2 if animated else 1)
        if claim:
            compared = compare_methods(study, chosen, claim, protocol=rules, names=names, progress=stage)
            findings, problems = {id: it.finding for id, it in compared.answers.items()}, compared.problems
        else:
            findings, problems = compare(study, chosen, rules, stage)
        if figure is not None and animated and findings:
            shown = {id: dict(it.explanation.parameters) for id, it in findings.items() if id != ORACLE}
            save_animation(
                figure,
                study.task,
                shown,
                claim,
                moments=moments,
                every=every,
                actions=inputs_from(session, study.task, moments * every),
                parameters=shown,
                protocol=rules,
                names=names,
                progress=part(progress, 0.2, 1),
            )

    asked = question(study.task, names)
    if claim:
        print_table(marking.HEADINGS, marking.table(study, compared.answers, names), asked, text_columns=4)
        print(*map(visible, marking.notes(compared)), sep="\n")
    else:
        print_table(HEADINGS, table(study, findings, rules, names), asked, text_columns=2)
        maps = (each for each in findings.values() if each.explanation.form != "graph")
        for reason in filter(None, dict.fromkeys(each.score.reason for each in maps if each.score)):
            print(reason)
        if graphs := list(graph_table(study, findings, rules)):
            print()
            print_table(GRAPH_HEADINGS, graphs, text_columns=2)
    if frame is not None and (note := restart_note(study.task, frame)):
        print(note)
    for id, finding in findings.items():
        for warning in finding.explanation.warnings:
            complain(f"{id}: {warning}")
    complain(*problems.values())
    if figure is not None and findings:
        if claim and not animated:
            compared.save_figure(figure)
        elif not animated:
            save_figure(as_path(figure), study, findings, rules, names)
        print(f"Drawn to {figure}.")
    return 1 if problems or not findings else 0
