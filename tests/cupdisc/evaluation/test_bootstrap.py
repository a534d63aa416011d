import numpy as np
import pytest

from cupdisc.evaluation.roc import Roc
from cupdisc.evaluation.summary import Estimate


def test_more_photos_of_the_same_patients_do_not_narrow_an_interval():
    values = np.random.default_rng(0).normal(size=30)
    once, often = Estimate.of(values), Estimate.of(np.repeat(values, 9), [str(n // 9) for n in range(270)])
    assert (often.low, often.high) == pytest.approx((once.low, once.high), abs=0.04)


def test_nor_that_of_the_auc_where_a_patient_may_be_in_both_groups():
    vcdr = {
        f"{n} {copy}": value + n // 20
        for n, value in enumerate(np.random.default_rng(0).normal(size=40))
        for copy in range(9)
    }
    diagnoses = {name: int(name.split()[0]) >= 20 or name == "0 0" for name in vcdr}
    by_photo, by_patient = (
        np.ptp(Roc.of(vcdr, diagnoses, 360, patients).interval)
        for patients in (None, {name: name.split()[0] for name in vcdr})
    )
    assert by_patient / by_photo == pytest.approx(3, abs=0.5)
