"""The truths about a chip: `structure.py` reads them off the netlist, and the other files experiment."""
