from pathlib import Path
from typing import Annotated

import typer

from workbench.cli.terminal import complain, progress_bar


def record(
    game: Annotated[str, typer.Argument(help="A game id or a ROM file.")],
    out: Annotated[Path, typer.Option(help="The session file to write.")],
    frames: Annotated[int, typer.Option(help="How many frames to play.")] = 600,
    seed: Annotated[int, typer.Option(help="Decides the play and the tasks.")] = 0,
    embed_rom: Annotated[bool, typer.Option("--embed-rom", help="Put the ROM into the file too.")] = False,
) -> None:
    """Play a game with seeded random actions, and save it as a session with default tasks."""
    from core.files import make_folder
    from sessions.file import save_session
    from workbench import recording

    with progress_bar("Playing") as progress:
        session = recording.record(game, frames, seed, progress=progress)
    for notice in session.rom.notices:
        complain(notice)
    make_folder(out.parent)
    save_session(session, out, embed_rom=embed_rom)
    print(f"Saved {frames} frames of {session.rom.name} to {out}, with these tasks:")
    for study in session.studies:
        print(f"  {study.task}")
