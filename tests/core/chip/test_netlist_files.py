import hashlib

import numpy as np
import pytest

from core.chip import visual6502
from core.chip.demos import DEMOS, demo_netlist
from core.chip.parsing import FILES, parse_netlist, read_files
from core.chip.simulator import Simulator
from core.chip.visual6502 import MIRROR_VARIABLE, is_fetched, load_netlist
from core.support.errors import Cancelled, WorkbenchError
from tests.support.netlists import FOLDER, as_files, needs_6502, write_files
from tests.support.serving import serving

COUNTER = as_files(demo_netlist("counter"))
DAMAGE = {
    "empty": lambda data: b"",
    "cut": lambda data: data[: len(data) // 2],
    "cut at a line": lambda data: data[: data.index(b"\n", len(data) // 2) + 1],
    "binary": lambda data: bytes(range(256)),
    "a web page": lambda data: b"<html>Not found</html>",
    "code": lambda data: data + b"\nalert(1)",
    "nested": lambda data: data[: data.rindex(b"=") + 1] + b"[" * 100_000,
    "a huge number": lambda data: spoiled(data, b"99999999999999999999999"),
    "a fraction": lambda data: spoiled(data, b"2.5"),
    "a list for a number": lambda data: spoiled(data, b"[2]"),
    "another file": lambda data: next(each for each in COUNTER.values() if each != data),
}


def read_netlist(folder):
    """Without the check that they are the 6502's files."""
    return parse_netlist(read_files(folder), "any")


def spoiled(data, number):
    return data.replace(b" 1,", b" " + number + b",", 1)


@pytest.fixture
def pinned(monkeypatch, tmp_path):
    """The counter stands in for the 6502. Gives the folder of caches, which does not exist yet."""
    monkeypatch.setattr(visual6502, "SHA256", {n: hashlib.sha256(d).hexdigest() for n, d in COUNTER.items()})
    monkeypatch.setattr(visual6502, "cache_path", lambda: tmp_path / "caches" / "ours")
    return tmp_path / "caches"


@pytest.fixture
def server(pinned, monkeypatch):
    with serving(COUNTER, MIRROR_VARIABLE, monkeypatch) as served:
        yield served


@pytest.mark.parametrize("name", DEMOS)
def test_a_netlist_survives_its_files(name, tmp_path):
    ours = demo_netlist(name)
    read = read_netlist(write_files(tmp_path, as_files(ours)))
    for field in "gates", "channels", "pulled_up", "boxes":
        assert np.array_equal(getattr(read, field), getattr(ours, field))
    assert [each.points.tolist() for each in read.polygons] == [
        each.points.tolist() for each in ours.polygons
    ]
    assert read.names == {**ours.names, "#odd/(name)//": 2}
    assert read.decode_lines == (2,)


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("read", [read_netlist, load_netlist])
def test_a_damaged_file_is_named(read, name, damage, pinned, tmp_path):
    with pytest.raises(WorkbenchError, match=f"'{name}' .*is damaged, cut short or not"):
        read(write_files(tmp_path, COUNTER | {name: DAMAGE[damage](COUNTER[name])}))


def test_one_wrong_digit_is_refused_and_crlf_is_not(pinned, tmp_path):
    folder = write_files(tmp_path, {name: data.replace(b"\n", b"\r\n") for name, data in COUNTER.items()})
    counter = Simulator(load_netlist(folder))
    before = counter.read("q")
    counter.run(6)
    assert counter.read("q") == (before + 3) % 16
    write_files(folder, {"transdefs.js": COUNTER["transdefs.js"].replace(b"'t0', 1", b"'t0', 2")})
    with pytest.raises(WorkbenchError, match=r"transdefs\.js"):
        load_netlist(folder)


@pytest.mark.parametrize(
    "saved",
    [
        lambda data: b"\xef\xbb\xbf" + data,
        lambda data: data.replace(b"\n", b"\r"),
        lambda data: data.rstrip(),
        lambda data: data + b"\r\n \r\n",
    ],
)
def test_files_saved_again_by_an_editor_are_the_same_chip(saved, pinned, tmp_path):
    clean = load_netlist(write_files(tmp_path, COUNTER))
    assert load_netlist(write_files(tmp_path, {name: saved(data) for name, data in COUNTER.items()})) == clean


def test_a_folder_given_as_a_mirror_is_told_apart_from_a_failed_connection(pinned, tmp_path, monkeypatch):
    monkeypatch.setenv(MIRROR_VARIABLE, str(tmp_path))
    with pytest.raises(WorkbenchError, match="does not begin with http"):
        load_netlist()


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(WorkbenchError, match=r"Cannot read .*nowhere.*no such file"):
        load_netlist(tmp_path / "nowhere")


def test_it_is_fetched_once_and_again_if_the_cache_is_damaged(server, caplog):
    assert not is_fetched()
    assert "CC BY-NC-SA 3.0" in load_netlist().credit
    assert "Greg James" in caplog.text
    load_netlist()
    assert server.asked == list(FILES)
    (visual6502.cache_folder() / FILES[1]).write_bytes(b"")
    assert len(load_netlist().gates) == len(demo_netlist("counter").gates)
    assert server.asked == 2 * list(FILES)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda server: server.files.pop(FILES[2]), "answered 404"),
        (lambda server: server.files.update({FILES[1]: b"other"}), "not the expected file"),
        (lambda server: setattr(server, "withheld", 10), "connection failed"),
    ],
)
def test_a_failed_download_leaves_nothing(spoil, cause, server, pinned):
    spoil(server)
    with pytest.raises(WorkbenchError, match=f"Cannot download .*{cause}"):
        load_netlist()
    assert not pinned.exists()


def test_a_cancelled_download_leaves_nothing(server, pinned):
    def progress(done):
        if done:
            raise Cancelled

    with pytest.raises(Cancelled):
        load_netlist(progress=progress)
    assert not pinned.exists()


def test_a_cache_that_cannot_be_made_is_named(server, pinned):
    pinned.write_text("a file")
    with pytest.raises(WorkbenchError, match="Cannot write"):
        load_netlist()


@needs_6502
def test_the_6502_has_its_published_parts():
    chip = load_netlist(FOLDER)
    assert (len(chip.gates), len(chip.polygons), chip.size, chip.pulled_up.sum()) == (3510, 8233, 1725, 1018)
    assert (len(chip.gate_nodes), len(chip.decode_lines), chip.rails) == (1220, 131, (558, 657))
    assert chip.name_of(chip.decode_lines[84]) == "op-T5-rts"
    assert next(iter(chip.search("SYNC"))) == "sync"
