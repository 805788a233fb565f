from dataclasses import replace

import numpy as np
import pytest

from core.reporting.diagram import Edge, anchors_of, first_anchors, lay_out, strongest_paths, told_apart
from core.vcs.study.causes import RAM_CAUSES
from oracle.metrics import compare_edges

SCORED = ~np.eye(4, dtype=bool)


def graph(*edges):
    values = np.zeros((4, 4))
    for source, target, weight in edges:
        values[source, target] = weight
    return values


TRUE = graph((0, 1, 1), (1, 2, 0.5), (2, 3, 0.2), (3, 0, 0.9), (1, 1, 1))
SAID = graph((0, 1, -4), (1, 2, 2), (0, 3, 1), (2, 2, 99), (3, 1, 1e-9))


def test_edges_are_told_apart_without_signs_loops_or_rounding():
    found = compare_edges(SAID, TRUE, SCORED)
    assert found.edges() == [
        Edge(0, 1, "right", 1),
        Edge(0, 3, "unfounded", 0.25),
        Edge(3, 0, "missed", 0.9),
        Edge(1, 2, "right", 0.5),
        Edge(2, 3, "missed", 0.2),
    ]
    assert (found.precision, found.recall, found.f1) == pytest.approx((2 / 3, 1 / 2, 4 / 7))


def test_an_effect_that_the_truth_leaves_out_is_called_real():
    found = compare_edges(SAID, TRUE, SCORED)
    assert list(found.key.values()) == ["2 right", "1 not in this truth", "2 missed"]
    assert replace(found, real=TRUE > 0).key["unfounded"] == "1 with no effect"
    known = replace(found, real=graph((0, 3, 1)) > 0)
    assert known.counts == {"right": 2, "real": 1, "unfounded": 0, "missed": 2}


def test_a_path_is_followed_before_the_next_strongest_edge_and_never_back():
    edges = [Edge(*ends, "true", 1) for ends in ((0, 1), (5, 6), (1, 0), (1, 2), (2, 3), (3, 4))]
    assert [edge[:2] for edge in strongest_paths(edges, 4)] == [(0, 1), (1, 2), (2, 3), (5, 6)]


def test_an_anchor_is_where_its_cause_shows_first():
    first, later = np.zeros((2, 2, 210, 160), bool)
    first[0, 50, 120] = later[0, 50, 121] = later[1, 9, 9] = True
    later[0, 40:60, 16] = True
    assert first_anchors([first, later]) == {0: (120, 50), 1: (9, 9)}


def test_a_share_of_no_edges_is_undefined():
    assert compare_edges(graph(), TRUE, SCORED).scores == "Precision –   Recall 0.00   F1 0.00"
    assert compare_edges(SAID, graph(), SCORED).scores == "Precision 0.00   Recall –   F1 –"


def test_a_focus_stands_between_its_sources_and_its_targets():
    edges = compare_edges(SAID, TRUE, SCORED).edges(focus=0)
    assert lay_out(edges, 0) == ([[3], [0], [1, 3]], [(1, 2), (1, 2), (0, 1)])


def test_the_layout_undoes_crossings():
    sources, targets = lay_out([Edge(i, 3 - i, "true", 1) for i in range(4)]).columns
    assert targets == [3 - i for i in sources]


def test_an_anchor_lies_on_its_footprint_unless_that_is_empty_or_everywhere():
    masks = np.zeros((3, 210, 160), bool)
    masks[1], masks[2, 50:53, 10], masks[2, 200, 150] = True, True, True
    assert anchors_of(masks) == {2: (10, 51)}


def test_an_anchor_avoids_what_merely_follows_its_cause():
    ball, paddle = masks = np.zeros((2, 210, 160), bool)
    paddle[40:60, 16] = ball[40:60, 16] = ball[50, 120] = True
    assert anchors_of(masks) == {0: (120, 50), 1: (16, 49)}


def test_cells_that_share_a_name_are_told_apart():
    assert told_apart(["score", "x", "score"], RAM_CAUSES[:3]) == ["score (0)", "x", "score (2)"]
