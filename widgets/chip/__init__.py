"""Views of a chip: its die, and waveforms. Start with `die_view`."""
