"""Print the weights of the eye's side in `laterality.py`, and `vcdr_interval` for `settings.json`.

No test photo is read.
"""

from pathlib import Path

import click
import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from cupdisc.evaluation.scores import label_for, score
from cupdisc.inference.model import load_model
from cupdisc.inference.model_folder import DEFAULT_MODEL
from cupdisc.inference.segmentation import Segmentation
from cupdisc.io.cases import Case
from scripts.experiments.beal_runs import Experiment, tables_option
from scripts.research_data import cases_in, data_option, eye_in_name, of_good_photos
from scripts.weights.left_out import left_out_cameras

COVERAGE = 0.9
LEAST_MARGIN = 0.02  # or a sharp outline could get an interval of no width
WRONG_NAMES = 0.01
PLAINLY_OFF_CENTRE = 0.3


@click.command(help=__doc__)
@data_option
@tables_option
def main(data: Path, tables: Path) -> None:
    click.echo(f"Weights of the cues to the eye's side: {fit_side(data).round(2).tolist()}")
    experiment = Experiment(data.resolve(), tables.resolve())
    (intercept, slope), factor = fit_interval(experiment), sharpness(experiment)
    click.echo(f"The shipped model's uncertainty bands are narrower by a factor of {factor:.2f}")
    click.echo(f"vcdr_interval: intercept {intercept:.3f}, slope {slope * factor:.2f}")


def fit_side(data: Path) -> np.ndarray:
    """A logistic regression. The side is in a photo's name or, where the macula is central, its framing."""

    def signed_cues(case: Case, result: Segmentation) -> np.ndarray:
        if eye := eye_in_name(case.name):
            return result.anatomy.cues * (1 if eye == "right" else -1)
        framing = result.context.framing
        return result.anatomy.cues * np.sign(framing) * (abs(framing) > PLAINLY_OFF_CENTRE)

    model = load_model(DEFAULT_MODEL)
    sets = (cases_in(data, name, "train") for name in ("mexico", "palm", "refuge-canon"))
    cues = np.concatenate([of_good_photos(model, cases, signed_cues) for cases in sets])

    def loss(weights: np.ndarray) -> float:
        chances = WRONG_NAMES + (1 - 2 * WRONG_NAMES) * expit(cues @ weights)
        return -np.log(chances).sum() + 0.3 * weights @ weights

    return minimize(loss, np.zeros(cues.shape[1])).x


def fit_interval(experiment: Experiment) -> np.ndarray:
    """A quantile regression of vCDR's error on the cup's band height. Each camera counts alike."""

    def height_and_error(case: Case, result: Segmentation) -> tuple[float, float]:
        return result.cup_band.height, score(result, label_for(result, case.labels)).vcdr_error

    pairs = [
        np.transpose(of_good_photos(model, cases, height_and_error))
        for _, model, cases in left_out_cameras(experiment, "train", "val")
    ]

    def loss(line: np.ndarray) -> float:
        misses = [errors - line[0] - line[1] * heights for heights, errors in pairs]
        return sum(np.maximum(COVERAGE * miss, (COVERAGE - 1) * miss).mean() for miss in misses)

    bounds = [(LEAST_MARGIN, None), (0, None)]
    return minimize(loss, [0.1, 0.5], method="Nelder-Mead", bounds=bounds, options={"fatol": 1e-8}).x


def sharpness(experiment: Experiment) -> float:
    """The left-out models' median band height over the shipped model's, on photos that have no outlines.

    A model that trains longer is surer of itself, without being more right on a new camera.
    """
    cases = [case for name in ("acrima", "mexico") for case in cases_in(experiment.data, name, "train")[::5]]
    models = [load_model(DEFAULT_MODEL), *(model for _, model, _ in left_out_cameras(experiment))]
    shipped, *others = (
        np.median(of_good_photos(model, cases, lambda _, result: result.cup_band.height)) for model in models
    )
    return float(np.mean(others) / shipped)


if __name__ == "__main__":
    main()
