"""The compiled simulator: `switches.py` is the rule, and `clocking.py` and `consoles.py` are its buses."""
