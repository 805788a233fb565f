"""The `dataset` command: moments of play, for training elsewhere."""

from pathlib import Path
from typing import Annotated

from typer import Option

from workbench.cli.options import Game, Jobs, Plugins, PolicyName, load_plugins
from workbench.cli.rom_options import RomOptions, with_rom_options
from workbench.cli.terminal import complain, if_interrupted, progress_bar


@with_rom_options
def dataset(
    game: Game,
    out: Annotated[Path, Option(metavar="FILE", help="The HDF5 file to write.")],
    moments: Annotated[int, Option(metavar="N", help="How many moments of seeded play.")] = 1000,
    horizon: Annotated[int, Option(metavar="N", help="Frames from a moment to its outcome.")] = 4,
    gap: Annotated[int, Option(metavar="N", help="Frames from an outcome to the next moment.")] = 3,
    pokes: Annotated[int, Option(metavar="N", help="Values to try in each cell; 0 for no effects.")] = 2,
    seed: Annotated[int, Option(metavar="N", help="Decides the play and those values.")] = 0,
    policy: PolicyName = None,
    discover: Annotated[bool, Option("--discover", help="Also label cells with no published name.")] = False,
    jobs: Jobs = None,
    plugin: Plugins = None,
    *,
    run_as: RomOptions,
) -> None:
    """Export frames, RAM, labels and exact effects, to train on."""
    from workbench.dataset import write_dataset

    load_plugins(plugin)
    rom = run_as.load(game)
    with if_interrupted("Stopped; nothing was written."), progress_bar("Playing") as progress:
        file = write_dataset(
            rom,
            out,
            moments=moments,
            horizon=horizon,
            gap=gap,
            pokes=pokes,
            seed=seed,
            policy=policy,
            discover=discover,
            jobs=jobs,
            progress=progress,
            notify=complain,
        )
    print(f"Written to {out}: {moments:,} moment{'s' * (moments > 1)}, {file.stat().st_size / 1e6:,.1f} MB.")
