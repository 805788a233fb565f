"""The guide's hack does what it promises, in ale-py."""

import re
from pathlib import Path

import ale_py

import workbench as wb

GUIDE = Path(__file__).parents[4] / "docs/how-to/hacking-a-rom.md"


def lives_after_play(path):
    ale = ale_py.ALEInterface()
    ale.setFloat("repeat_action_probability", 0)
    ale.loadROM(str(path))
    for _ in range(1200):
        ale.act(int(wb.Action.RIGHT))
    return ale.lives(), ale.getRAM()


def cannon_in_ale_py(path):
    ale = ale_py.ALEInterface()
    ale.loadROM(str(path))
    for _ in range(200):
        ale.act(int(wb.Action.NOOP))
    return ["".join(".#"[bool(colour)] for colour in row) for row in ale.getScreen()[185:195, 34:42]]


def test_ale_py_runs_the_saved_rom_with_the_new_cannon_and_loses_no_life(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(re.search(r"```python\n(.*?)```", GUIDE.read_text(encoding="utf-8"), re.DOTALL)[1], {})
    hack, original = tmp_path / "space_invaders.bin", wb.load_rom("space_invaders").path
    lives, ram = lives_after_play(hack)
    assert lives_after_play(original)[0] < lives == 3
    drawn = ["...#...."] * 3 + ["#.###.#."] * 4 + ["#######."] * 3
    assert cannon_in_ale_py(hack) == drawn != cannon_in_ale_py(original)
    console = wb.Console(hack)
    for _ in range(1200):
        console.step(wb.Action.RIGHT)
    assert (console.lives, console.ram.tolist()) == (3, ram.tolist())
    assert wb.apply_ips(original.read_bytes(), Path("hack.ips").read_bytes()) == hack.read_bytes()
