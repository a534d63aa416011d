import numpy as np
import pytest

from cupdisc.analysis.agreement import limits_of_agreement


def test_the_limits_of_agreement_lie_196_deviations_from_the_mean():
    assert limits_of_agreement(np.array([0.0, 0.1, 0.2])) == pytest.approx((0.1 - 0.196, 0.1, 0.1 + 0.196))
