"""The 6502 as transistors. Start with `circuit.py` and `coupled.py`. `system.py` is the seam."""
