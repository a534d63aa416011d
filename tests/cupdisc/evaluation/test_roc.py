import numpy as np

from cupdisc.evaluation.roc import Roc


def test_the_auc_counts_ties_as_half_and_is_the_area_under_the_curve():
    roc = Roc(positives=np.array([0.8, 0.5, 0.4]), negatives=np.array([0.5, 0.3]))
    assert roc.auc == 4.5 / 6
    assert np.allclose(roc.curve(), [[0, 0, 0.5, 0.5, 1], [0, 1 / 3, 2 / 3, 1, 1]])
    assert roc.interval[0] < roc.auc < roc.interval[1]
