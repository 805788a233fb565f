"""The 6502 as transistors. Start with `simulator.py` and `coupled.py`. `system.py` is the seam."""
