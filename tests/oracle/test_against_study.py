"""The effects published by Maier, Bayer and Krauss (2026), from their stored RAM and actions."""

import json
from pathlib import Path

import numpy as np
import pytest

import workbench as wb

RECORDS = Path(__file__).parents[3] / "shared" / "reference" / "published-study.json"


def matches(game, record, actions):
    """For each published effect of a RAM cell, on both outputs: whether the oracle's is the same."""
    console = wb.Console(game)
    console.reset()
    for action in actions[:90]:
        console.step(action)
    for cell, value in enumerate(bytes.fromhex(record["regenerated"]["ram_90"])):
        console.poke(cell, value)
    task = wb.Task(console, actions[90:], causes=[cell["index"] for cell in record["cells"]])
    values = np.column_stack([(task.values + 17) % 256, np.zeros_like(task.values)])
    oracle, position, content = wb.Oracle(task), record["oracle"]["position"], record["oracle"]["content"]
    for output, published in ((wb.ChangedPixels(), position), (wb.RamByte(content["ram_index"]), content)):
        ours = np.take_along_axis(oracle.about(output).effects(values).delta, values, axis=1)
        yield from np.abs(ours).ravel() == published["abs_dy"][: values.size]


@pytest.mark.skipif(not RECORDS.exists(), reason="The study's records are not at hand.")
def test_the_oracle_reproduces_the_published_effects():
    study = json.loads(RECORDS.read_text(encoding="utf-8"))
    same = [
        each for game, record in study["games"].items() for each in matches(game, record, study["actions"])
    ]
    print(f"{sum(same)} of {len(same)} effects are the same")
    assert len(same) == 4 * 609
    assert np.mean(same) >= 0.985
