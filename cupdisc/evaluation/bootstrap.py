"""95% bootstrap intervals."""

from collections.abc import Callable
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
