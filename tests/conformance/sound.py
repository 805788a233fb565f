"""Check that the sound generator gives ale-py's samples, one for one, in every game.

python -m tests.conformance.sound
python -m tests.conformance.sound --games pong,berzerk --frames 500

ale-py makes 512 samples at the end of each `act()`, from the registers as they then stand. So here the
console's generator is run in that way too, in a machine of its own.
"""

import argparse
import sys
from itertools import islice
from unittest.mock import patch

import numpy as np
from ale_py import ALEInterface, LoggerMode, roms

from core.vcs.console.actions import seeded_actions
from core.vcs.console.ale_sound import AleSound
from core.vcs.console.boot import Boot
from core.vcs.console.console import Console
from tests.conformance.reference import loadable_games


def _sounding_menus(generator):
    """ale-py walks a game's menus with `act()`, so of all its boot frames those alone move the waves on."""
    select_mode = Boot._select_mode

    def sounding(boot, step, *more):
        play = boot._frames

        def frames(count, *action, **held):
            play(count, *action, **held)
            if count and action:
                generator.samples(boot.machine)

        with patch.object(boot, "_frames", frames):
            return select_mode(boot, step, *more)

    return patch.object(Boot, "_select_mode", sounding)


def compare_sound(game, frames):
    """The first difference or None, and how many frames were audible. There is a reset half way."""
    ALEInterface.setLoggerMode(LoggerMode.Error)
    ale, generator, audible = ALEInterface(), AleSound(), 0
    ale.setFloat("repeat_action_probability", 0.0)
    ale.setInt("random_seed", 0)
    ale.setBool("sound_obs", True)
    ale.loadROM(str(roms.get_rom_path(game)))
    with _sounding_menus(generator):
        console = Console(game)
        for frame, action in enumerate(islice(seeded_actions(console.rom.game, 0), frames)):
            if frame == frames // 2 or console.game_over:
                console.reset()
                ale.reset_game()
            console.step(action)
            ale.act(action)
            ours, theirs = generator.samples(console.save().chips), ale.getAudio()
            if not np.array_equal(ours, theirs):
                return f"frame {frame} differs from sample {np.argmax(ours != theirs)} on", audible
            audible += np.ptp(ours) > 0
    return None, audible


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--games", help="game ids, with commas (default: all games)")
    parser.add_argument("--frames", type=int, default=1000)
    options = parser.parse_args()
    games = options.games.split(",") if options.games else loadable_games()
    if unknown := set(games) - set(loadable_games()):
        parser.error(f"ale-py cannot play {', '.join(sorted(unknown))}")
    alike = heard = 0
    for game in games:
        difference, audible = compare_sound(game, options.frames)
        print(f"{game:20} {difference or 'identical'}, {audible} frames audible", flush=True)
        alike, heard = alike + (difference is None), heard + (audible > 0)
    print(f"{alike} of {len(games)} identical to ale-py in every sample; {heard} were audible")
    return int(alike < len(games))


if __name__ == "__main__":
    sys.exit(main())
