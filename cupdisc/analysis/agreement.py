"""How well two measurements of the same things agree."""

import math

import numpy as np


def limits_of_agreement(differences: np.ndarray) -> tuple[float, float, float]:
    """The mean difference, between the limits that 95% of normally distributed differences keep to."""
    mean, reach = float(differences.mean()), 1.96 * float(differences.std(ddof=1))
    return mean - reach, mean, mean + reach


def icc(ratings: np.ndarray) -> float:
    """Shrout and Fleiss's ICC(2,1), for absolute agreement. A row is a thing, and a column a rater."""
    count, raters = ratings.shape
    between_things, between_raters = (
        raters * ratings.mean(axis=1).var(ddof=1),
        count * ratings.mean(axis=0).var(ddof=1),
    )
    residuals = ratings - ratings.mean(axis=0) - ratings.mean(axis=1, keepdims=True) + ratings.mean()
    error = np.sum(residuals**2) / (count - 1) / (raters - 1)
    total = between_things + (raters - 1) * error + raters * (between_raters - error) / count
    return float((between_things - error) / total) if total else math.nan


def repeatability_limit(differences: np.ndarray) -> float:
    """What 95% of new differences between repeats stay within, allowing for how few these are.

    It needs 19 or more. Their tails are heavy, so it is a rank, and no multiple of their deviation.
    """
    return float(np.sort(np.abs(differences))[math.ceil(0.95 * (len(differences) + 1)) - 1])


def dice(first: np.ndarray, second: np.ndarray) -> float:
    both = np.count_nonzero(first) + np.count_nonzero(second)
    return float(2 * np.count_nonzero(first & second) / both) if both else 1.0
