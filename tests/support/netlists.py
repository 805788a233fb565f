"""The 6502's netlist where a copy lies beside the checkout, and our own netlists in its format."""

from pathlib import Path

import numpy as np
import pytest

FOLDER = Path(__file__).parents[3] / "shared/data/visual6502"
needs_6502 = pytest.mark.skipif(not FOLDER.is_dir(), reason="There is no ../shared/data/visual6502.")


def reference_trace():
    with np.load(FOLDER / "reference-trace.npz") as arrays:
        return dict(arrays)


def as_files(netlist):
    """With the comments, trailing commas and two kinds of key that the real files have."""
    shapes = [
        [node, "+" if netlist.pulled_up[node] else "-", layer, *points.ravel().tolist()]
        for node, layer, points in netlist.polygons
    ]
    wiring = zip(netlist.gates.tolist(), netlist.channels.tolist(), netlist.boxes.tolist(), strict=True)
    transistors = [[f"t{n}", gate, *ends, box, [1] * 5] for n, (gate, ends, box) in enumerate(wiring)]
    names = [f"{name}: {node},  // pads: it's {name}" for name, node in netlist.names.items()]
    names += ['"#odd/(name)//":2,  //  pla0', "nothing: -1,"]

    def listing(rows):
        return "[\n" + "".join(f"{row},\n" for row in rows) + "]\n"

    return {
        "segdefs.js": f"/* a = b: c */\nvar segdefs = {listing(shapes)}".encode(),
        "transdefs.js": f"var transdefs = {listing(transistors)}".encode(),
        "nodenames.js": "\n".join(["var nodenames ={", *names, "}", "/* http://x: 1 */\n"]).encode(),
    }


def write_files(folder, files):
    folder.mkdir(exist_ok=True)
    for name, data in files.items():
        (folder / name).write_bytes(data)
    return folder
