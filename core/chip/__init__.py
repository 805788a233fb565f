"""The 6502 as transistors. Start with `netlist.py`, `circuit.py` and `coupled.py`; the seam is `system.py`."""
