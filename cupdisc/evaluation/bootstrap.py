"""95% bootstrap intervals."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy import stats

_RESAMPLES = 2000


def bootstrap_interval(statistic: Callable[..., Any], *groups: np.ndarray) -> tuple[float, float]:
    """The percentile interval of a statistic of some groups, each resampled by itself. It repeats exactly."""
    # SciPy refuses a group of one, whose every resample is itself, as that of two equal values is.
    groups = tuple(np.repeat(group, 2) if len(group) == 1 else group for group in groups)
    result = stats.bootstrap(
        groups, statistic, n_resamples=_RESAMPLES, batch=1, method="percentile", rng=np.random.default_rng(0)
    )
    return float(result.confidence_interval.low), float(result.confidence_interval.high)


def interval_over_patients(
    statistic: Callable[..., Any], groups: Sequence[np.ndarray], patients: Sequence[Sequence[str]]
) -> tuple[float, float]:
    """The same, drawing each patient with all their photos, since those are alike.

    Patients are drawn among those whose photos are in the same groups, so that no group comes out empty.
    """
    names, numbers = np.unique(np.concatenate(patients), return_inverse=True)
    if len(names) == len(numbers):
        return bootstrap_interval(statistic, *groups)
    owners = np.split(numbers, np.cumsum([len(group) for group in groups])[:-1])
    kinds = sum(np.isin(np.arange(len(names)), owner) << at for at, owner in enumerate(owners))
    strata = [np.flatnonzero(kinds == kind) for kind in np.unique(kinds)]

    def of_drawn(*drawn: np.ndarray) -> Any:
        times = sum(
            np.bincount(each, minlength=len(names)) * len(stratum) // len(each)
            for each, stratum in zip(drawn, strata, strict=True)
        )
        return statistic(
            *(np.repeat(group, np.asarray(times)[owner]) for group, owner in zip(groups, owners, strict=True))
        )

    return bootstrap_interval(of_drawn, *strata)
