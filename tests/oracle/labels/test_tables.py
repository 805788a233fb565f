import pytest

import workbench as wb

BALL = [wb.Label(49, "ball_x"), wb.Label(9, "größe")]


def test_any_text_comes_back_and_none_is_a_formula(tmp_path):
    texts = ["=1+1", "-x", "'=a", "'plain", 'a, "b"; c', "two\nlines", "007", "\t=1", " a", "name", "球"]
    labels = [wb.Label(cell, text, text, text) for cell, text in enumerate(texts)]
    wb.save_labels(labels, tmp_path / "labels.csv")
    assert wb.load_labels(tmp_path / "labels.csv") == labels
    assert ",=" not in (tmp_path / "labels.csv").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("cell,name\n49,ball_x\n9,größe\n", "utf-8"),
        (
            "Pong, my labels;;\r\n;;\r\nName;Address;Extra\r\nball_x;$B1;1,5\r\n;;\r\ngröße;$89\r\n",
            "utf-8-sig",
        ),
        ("RAM index\tLabel\n0xB1\tball_x\n9.0\tgröße\n10\t\n", "utf-16"),
        ("cell,name\n49,ball_x\n9,gro\u0308ße\n", "utf-8"),
        ("sep=;\naddress;name\nB1;ball_x\n89;größe\n", "cp1252"),
        ('cell, address, name\r49, 177, "ball_x"\r, 0x89, größe\r', "utf-8"),
    ],
)
def test_a_spreadsheets_ways_of_saving(tmp_path, text, encoding):
    (tmp_path / "labels.csv").write_bytes(text.encode(encoding))
    assert wb.load_labels(tmp_path / "labels.csv") == BALL


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("49,ball_x", "needs a heading row"),
        ("cell,name\n1,a\n300,b", "Line 3 .* not in RAM"),
        ("cell,name\nball,b", "not a number"),
        ("cell,name\n,b", "has no cell"),
        ("cell,address,name\n49,$B2,a", r"Cell 49 is not at address \$B2"),
        ('cell,name\n1,"a\n2,b', "not CSV"),
        pytest.param("\n" * 2_000_001, "over 2,000,000 lines", id="long"),
        pytest.param("cell,name" + "," * 100_000, "a line of over 100,000", id="wide"),
        ("PK\x03\x04", "save it from the spreadsheet as CSV"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, text, cause):
    (tmp_path / "labels.csv").write_text(text)
    with pytest.raises(wb.WorkbenchError, match=cause):
        wb.load_labels(tmp_path / "labels.csv")
