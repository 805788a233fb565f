"""The cartridge: which byte of the ROM image, or of an extra chip, answers an address.

Start at `cartridge.py`, for bank switching; `ram.py` is a cartridge's own RAM, and `dpc.py` the chip in
Pitfall II. They know no scheme by name: `core.vcs.console.board` fills the tables that they read.
"""
