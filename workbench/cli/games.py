"""The commands about games: `games`, `record` and `labels`."""

from collections import Counter
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from workbench.cli.options import Game
from workbench.cli.rom_options import RomOptions, with_rom_options
from workbench.cli.terminal import complain, print_table, progress_bar


def games(
    game: Annotated[
        str | None, Argument(metavar="GAME", help="List this game's modes and difficulties instead.")
    ] = None,
) -> None:
    """List the games that load by name."""
    from resources.games import playable_games

    if game is not None:
        from core.vcs.rom.rom import load_rom

        known = load_rom(game).game
        print("Modes:", *known.modes, *["(use SELECT for any other)"] * (len(known.modes) == 1))
        print("Difficulties:", *known.difficulties)
        return
    rows = [
        (each.id, each.title, each.controllers[0], "yes" if each.rules else "no", str(len(each.modes)), md5)
        for md5, each in playable_games().items()
    ]
    print_table(
        ("id", "title", "controller", "score and lives", "modes", "MD5"), sorted(rows), text_columns=6
    )


@with_rom_options
def record(
    game: Game,
    out: Annotated[Path, Option(metavar="FILE", help="The session file to write.")],
    frames: Annotated[int, Option(metavar="N", help="How many frames to play.")] = 600,
    seed: Annotated[int, Option(metavar="N", help="Decides the play and the tasks.")] = 0,
    wav: Annotated[Path | None, Option(metavar="FILE", help="Also write the play's sound as WAV.")] = None,
    source: Annotated[
        Path | None, Option(metavar="FILE", help="Also write a dasm source, by the play's coverage.")
    ] = None,
    embed_rom: Annotated[bool, Option("--embed-rom", help="Put the ROM into the file too.")] = False,
    force: Annotated[bool, Option("--force", help="Replace the file even if it holds other work.")] = False,
    *,
    run_as: RomOptions,
) -> None:
    """Save seeded random play as a session, with default tasks."""
    from core.support.checks import as_path
    from core.support.files import make_folder
    from sessions.file import save_session
    from workbench import recording

    if wav is not None:
        recording.check_wav_target(as_path(wav), as_path(out), frames, force)
    if source is not None:
        recording.check_source_target(as_path(source), [out, wav], force)
    if not force:
        recording.check_replaceable(as_path(out))
    rom = run_as.load(game)
    with progress_bar("Playing") as progress:
        session = recording.record(rom, frames, seed, progress=progress)
    complain(*session.notices)
    make_folder(as_path(out).parent)
    save_session(session, out, embed_rom=embed_rom, notify=complain)
    assert session.play is not None
    played = session.play.position.frame
    print(f"Saved {played} frames of {rom.name} to {out}, with these tasks:")
    for study in session.studies:
        print(f"  {study.task}")
    if note := recording.restart_note(session.studies[0].task, played):
        print(note)
    if wav is not None:
        make_folder(as_path(wav).parent)
        with progress_bar("Writing the sound") as progress:
            session.debugger().save_wav(wav, progress=progress)
        print(f"Saved its sound to {wav}.")
    if source is not None:
        make_folder(as_path(source).parent)
        with progress_bar("Writing the source") as progress:
            session.debugger().export_source(source, progress=progress)
        print(f"Saved the source to {source}.")


@with_rom_options
def labels(
    game: Game,
    own: Annotated[
        Path | None,
        Option("--labels", metavar="FILE", help="Check the labels in this CSV file, not the known ones."),
    ] = None,
    discover: Annotated[bool, Option(help="Also look for cells with no help from any label.")] = True,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Write all labels and their checks to this CSV file.")
    ] = None,
    *,
    run_as: RomOptions,
) -> None:
    """Check a game's RAM labels by intervention, and discover more."""
    from core.support.checks import as_path
    from core.support.files import make_folder
    from core.support.progress import part
    from core.vcs.debugger.play import names_for
    from core.vcs.study.causes import GameCause
    from core.vcs.study.labels import Label, published_labels
    from oracle.labels.discovery import discover_labels
    from oracle.labels.tables import load_labels, save_labels
    from oracle.labels.verification import check_labels

    rom = run_as.load(game)
    given = published_labels(rom) if own is None else load_labels(own)
    if own is None:
        names, labelled = names_for(rom), {label.cell for label in given}
        complain(*names.symbols.notices)
        symbols = {cell: name for cell, name in names.cells().items() if names.source_of(cell) == "symbols"}
        given += [Label(cell, name, "symbols") for cell, name in symbols.items() if cell not in labelled]
    with progress_bar("Testing cells") as progress:
        found = discover_labels(rom, progress=part(progress, 0, 0.5)) if discover else []
        every = sorted(dict.fromkeys([*given, *found]), key=lambda label: label.cell)
        checks = check_labels(rom, every, progress=part(progress, 0.5 * discover, 1))

    rows = [
        (str(GameCause.ram(c.label.cell)), c.label.name, c.label.source, c.verdict, c.finding) for c in checks
    ]
    print_table(("cell", "name", "source", "verdict", "clamping it"), rows, rom.name, text_columns=5)
    verdicts = Counter(check.verdict for check in checks if check.label in given)
    tally = ", ".join(f"{count} {verdict}" for verdict, count in verdicts.most_common())
    print(f"Labels in {own.name}" if own else "Published labels and symbols", tally or "none", sep=": ")
    if discover:
        unnamed = {label.cell for label in found} - {label.cell for label in given}
        print(f"Discovered cells: {len(found)}, of which {len(unnamed)} had no label")
    if out is not None:
        make_folder(as_path(out).parent)
        save_labels(checks, out)
