from xml.etree import ElementTree

import numpy as np

import workbench as wb
from workbench.figure.page import save_figure

NAME = r"$\alpha^{$ <b>&"


def test_a_name_is_neither_mathtext_nor_markup(tmp_path):
    task = wb.Task(wb.Console("pong"), [0], wb.RamByte(1), causes=[0, 1])
    findings = {"mine": wb.Finding(wb.Attribution(np.ones(2), method="mine"))}
    save_figure(tmp_path / "a.svg", wb.Study(task), findings, wb.load_protocol(), {0: NAME, 1: "$x$"})
    texts = list(ElementTree.parse(tmp_path / "a.svg").getroot().itertext())
    assert NAME in texts
    assert any("what decides $x$" in text for text in texts)
