import numpy as np
import pytest
from scipy.stats import spearmanr
from sklearn.metrics import average_precision_score, roc_auc_score

from oracle.metrics import area_under_roc, average_precision, rank_correlation


@pytest.mark.parametrize("levels", [2, 5, 10**9])
def test_measures_by_rank_agree_with_the_libraries_whatever_the_ties(levels):
    rng = np.random.default_rng(levels)
    said, other = rng.integers(levels, size=(2, 200)) / 7
    true = rng.random(200) < 0.3
    assert rank_correlation(said, other) == pytest.approx(spearmanr(said, other).statistic, abs=1e-12)
    assert area_under_roc(true, said) == pytest.approx(roc_auc_score(true, said), abs=1e-12)
    assert average_precision(true, said) == average_precision_score(true, said)
