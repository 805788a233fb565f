"""The Atari 2600 with a game in it.

`hardware` has the chips, `rom` loads a cartridge, and `console` puts the two together: start there. `rerun`,
`trace` and `twin` run it in batches, with a record of its data flow, and with gradients. `study` offers all
that as a `System`, and `timeline`, `events` and `debugger` offer it to a person.
"""
