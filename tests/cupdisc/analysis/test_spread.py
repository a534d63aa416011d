import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from cupdisc.analysis.spread import Cup, spread_over

SIZES = st.lists(st.integers(0, 1000), min_size=2, max_size=60, unique=True)


def cups_of(sizes):
    return [Cup(size / 1000, size) for size in sizes]


@given(SIZES, st.integers(2, 12))
def test_both_ends_come_first_and_no_cup_is_left_further_out_than_the_chosen_lie_apart(sizes, count):
    chosen = np.array(sizes)[spread_over(cups_of(sizes), count)]
    assert len(set(chosen)) == min(count, len(sizes))
    assert list(chosen[:2]) == [min(sizes), max(sizes)]
    assert max(np.abs(chosen - size).min() for size in sizes) <= np.diff(np.sort(chosen)).min()


def test_a_second_round_fills_the_gaps():
    sizes = list(range(200, 901, 50))
    chosen = spread_over(cups_of(sizes), 2, taken=cups_of([200, 300, 700, 900]))
    assert [sizes[index] for index in chosen] == [500, 400]


def test_a_patient_comes_again_only_once_all_have_come():
    cups = [Cup(0.2, "a"), Cup(0.9, "a"), Cup(0.8, "b"), Cup(0.75, "c"), Cup(0.5, "d")]
    assert spread_over(cups, 5, taken=[Cup(0.55, "d")]) == [0, 2, 3, 1, 4]


def test_it_stops_where_no_gap_is_wide_enough():
    assert spread_over(cups_of([310, 500, 690]), 3, taken=cups_of([300, 700]), gap=0.04) == [1]
    assert spread_over([], 3) == []
