"""The two records that the kernels work on: a netlist's tables, and the levels of its copies.

Without the rails, channels split the nodes into fixed *components*. A *site* is what can be held: a node, or
`MOST_NODES` plus a transistor. Tables are unsigned, which spares every index a test for its sign.
"""

from functools import cache

import numpy as np

MOST_NODES = 2048
MOST_TRANSISTORS = 4096
SITES = MOST_NODES + MOST_TRANSISTORS
DRIVER = MOST_NODES
"""Added to an input's number, it gives the row of `level` with what drives that pin from outside."""
FREE = SITES
"""The row of `held` for every site that no lane holds."""

# The bits of a lane's `pins`.
DATA, READS, FETCHES, BUS_PINS = 16, 24, 25, 26

TABLES = np.dtype(
    [
        *((name, "i8") for name in ("ground", "clock", "ready")),
        ("bus", "u2", BUS_PINS),
        ("component", "u2", SITES),
        # Each of these three gives a component's stretch of the table below it.
        ("first_member", "u2", MOST_NODES + 1),
        (
            "members",
            "u2",
            (MOST_NODES, 2),
        ),  # A node, and the row that makes it high: itself, supply or driver.
        ("first_tap", "u2", MOST_NODES + 1),
        ("taps", "u2", (MOST_TRANSISTORS, 4)),  # To a rail: gate, site, and row of `reach`.
        ("first_link", "u2", MOST_NODES + 1),
        ("links", "u2", (MOST_TRANSISTORS, 4)),  # Between members: gate, site, and two rows of `reach`.
        ("simple", "u1", MOST_NODES),  # One node, with transistors to ground alone.
        ("first_gated", "u2", MOST_NODES + 1),
        ("gated", "u2", MOST_TRANSISTORS),  # The components in which a node gates something.
    ],
    align=True,
)


@cache
def copies_record(words: int) -> np.dtype:
    def rows(name: str, count: int) -> tuple:
        return name, "i8", (count, words)

    return np.dtype(
        [
            rows("level", DRIVER + MOST_NODES),
            rows("live", 1),  # Lanes that are simulated. Any other keeps its levels.
            rows("ringing", 1),
            rows("held", SITES + 1),
            rows("held_high", SITES + 1),
            rows("reach", 2 * MOST_NODES),  # For each member of a component: reached by low, and by high.
            rows("open", MOST_TRANSISTORS + 1),
            rows("next", MOST_NODES + 1),
            ("pins", "i8", 64 * words),
            ("answer", "i8", 64 * words),  # The byte that drives each lane's data pins.
            ("ready", "i8", 64 * words),
            *((name, "i8") for name in ("lanes", "waiting", "half_cycles")),
            ("slot", "u2", SITES),  # A site's row of `held`. Sharing `FREE` keeps most of them out of cache.
            ("queue", "u2", MOST_NODES + 1),  # The first `waiting` are the components to evaluate.
            ("queued", "u1", MOST_NODES),
            ("changed", "u2", MOST_NODES + 1),
            ("ends", "u2", (MOST_TRANSISTORS + 1, 2)),
        ],
        align=True,
    )
