import os
import pickle
import subprocess
import sys

import numpy as np
import pytest

import workbench as wb
from core.study.causes import Causes, checked_values

CAUSES = wb.Cause.ram(1), wb.Cause.input(0)


def test_causes_are_the_same_key_as_their_tuple_in_another_process_too():
    causes = Causes(CAUSES)
    assert {CAUSES: 1}[causes] == 1
    code = "import pickle, sys; causes = pickle.load(sys.stdin.buffer); print({tuple(causes): 1}[causes])"
    environment = os.environ | {"PYTHONHASHSEED": "7"}
    printed = subprocess.check_output(
        [sys.executable, "-c", code], input=pickle.dumps(causes), env=environment
    )
    assert printed.strip() == b"1"


def test_each_column_is_checked_against_its_own_cause():
    assert checked_values(CAUSES, np.array([[255, 17], [-1, 0]])).tolist() == [[255, 17], [-1, 0]]
    for row in ([0, 18], [256, 0], [-2, 0], [0.5, 0]):
        with pytest.raises(wb.WorkbenchError, match="takes whole numbers"):
            checked_values(CAUSES, [row])
