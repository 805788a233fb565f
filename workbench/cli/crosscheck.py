"""The `crosscheck` command: the twin against exact differences."""

from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from workbench.cli.options import Games, listed
from workbench.cli.rom_options import RomOptions, with_rom_options
from workbench.cli.terminal import print_table, progress_bar

if TYPE_CHECKING:
    from oracle.crosscheck import GradientMatch, Summary

_GRADIENT_FIGURES = ("tasks", "cosine", "found", "confirmed")
_FIGURES = ("cells", "cosine", "fair slopes", "signs", "found", "confirmed")


@with_rom_options
def crosscheck(
    games: Games = "core",
    moments: Annotated[int, Option(min=1, metavar="N", help="Moments of play for each game.")] = 5,
    rule: Annotated[
        Literal["secant", "content"], Option(metavar="NAME", help="The twin's rule: 'secant' or 'content'.")
    ] = "secant",
    cells: Annotated[bool, Option("--cells", help="List every position cell too.")] = False,
    *,
    run_as: RomOptions,
) -> None:
    """Compare the twin's gradients with the exact slopes."""
    from core.support.progress import part
    from oracle import crosscheck as check

    roms = run_as.load_all(listed(games) or ["core"])
    with progress_bar("Cross-checking") as progress:
        gradients, results = [], []
        for done, rom in enumerate(roms):
            gradients.append(check.check_gradients(rom, moments, rule))
            share = part(progress, (done + 0.5) / len(roms), (done + 1) / len(roms))
            results.append(check.crosscheck(rom, moments, rule, share))
    for horizon, matches in zip(check.HORIZONS, zip(*gradients, strict=True), strict=True):
        rows = [_row(rom.name, match) for rom, match in zip(roms, matches, strict=True)]
        title = f"The whole gradient at {horizon} frames, rule {rule}"
        print_table(("game", *_GRADIENT_FIGURES), [*rows, _row("all", check.mean_match(matches))], title)
    for agreements in zip(*results, strict=True):
        title = f"Positions and RAM at {agreements[0].horizon} frames, rule {rule}"
        rows = [_row(each.game, check.summary([each])) for each in agreements]
        print_table(("game", *_FIGURES), [*rows, _row("all", check.summary(agreements))], title)
        if cells:
            rows = [
                [each.game, it.name, str(it.cell), f"{it.cosine:.2f}", f"{it.slope:.2f}", str(it.moments)]
                for each in agreements
                for it in each.cells
            ]
            print_table(("game", "label", "cell", "cosine", "slope", "moments"), rows, title, 2)


def _row(name: str, figures: "GradientMatch | Summary") -> list[str]:
    count, cosine, *shares = figures
    shown = ["-" if share is None else f"{share:.0%}" for share in shares]
    return [name, str(count), "-" if cosine is None else f"{cosine:.2f}", *shown]
