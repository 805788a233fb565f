from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from workbench.cli.terminal import listed, print_table, progress_bar

if TYPE_CHECKING:
    from oracle.crosscheck import Agreement

_FIGURES = ("cells", "cosine", "fair slopes", "signs", "found", "confirmed")


def crosscheck(
    games: Annotated[
        str | None,
        typer.Option(
            help="Game ids or ROM files, with commas between; 'others' for the 36 other studied games."
        ),
    ] = None,
    moments: Annotated[int, typer.Option(min=1, help="Moments of play for each game.")] = 5,
    rule: Annotated[Literal["secant", "content"], typer.Option(help="The twin's gradient rule.")] = "secant",
    cells: Annotated[bool, typer.Option("--cells", help="List every position cell too.")] = False,
) -> None:
    """Compare the twin's derivatives with exact differences. With no games, six are used."""
    from core.progress import part
    from core.rom import load_rom
    from oracle import crosscheck as check
    from resources.study import CORE_GAMES, studied_games

    groups = {"others": [each.game for each in studied_games().values() if each.game not in CORE_GAMES]}
    roms = [load_rom(game) for name in listed(games) or CORE_GAMES for game in groups.get(name, [name])]
    with progress_bar("Cross-checking") as progress:
        results = [
            check.crosscheck(rom, moments, rule, part(progress, done / len(roms), (done + 1) / len(roms)))
            for done, rom in enumerate(roms)
        ]
    for agreements in zip(*results, strict=True):
        title = f"{agreements[0].horizon} frames, rule {rule}"
        rows = [_row(each.game, [each]) for each in agreements]
        print_table(("game", *_FIGURES), [*rows, _row("all", agreements)], title)
        if cells:
            rows = [
                [
                    each.game,
                    cell.name,
                    str(cell.cell),
                    f"{cell.cosine:.2f}",
                    f"{cell.slope:.2f}",
                    str(cell.moments),
                ]
                for each in agreements
                for cell in each.cells
            ]
            print_table(("game", "label", "cell", "cosine", "slope", "moments"), rows, title, 2)


def _row(name: str, agreements: "Sequence[Agreement]") -> list[str]:
    from oracle.crosscheck import summary

    count, cosine, *shares = summary(agreements)
    shown = ["-" if share is None else f"{share:.0%}" for share in shares]
    return [name, str(count), "-" if cosine is None else f"{cosine:.2f}", *shown]
