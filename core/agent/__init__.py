"""A network that plays. Start with `agent.py`, which joins `preprocessing.py` to `network.py`."""
