import numpy as np
import pytest

from cupdisc.analysis.agreement import icc, limits_of_agreement, repeatability_limit


def test_the_icc_is_that_of_shrout_and_fleisss_example():
    ratings = [[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]]
    assert icc(np.array(ratings, float)) == pytest.approx(0.29, abs=0.005)


def test_the_limits_of_agreement_lie_about_the_bias():
    assert limits_of_agreement(np.array([1.0, 2, 3])) == pytest.approx((0.04, 2, 3.96))


@pytest.mark.parametrize("count", [19, 30, 100])
def test_at_most_one_new_difference_in_twenty_exceeds_the_limit_though_tails_are_heavy(count):
    draws = np.random.default_rng(0).standard_t(2, (4000, count + 1))
    assert 0.025 < np.mean([abs(each[0]) > repeatability_limit(each[1:]) for each in draws]) < 0.06
