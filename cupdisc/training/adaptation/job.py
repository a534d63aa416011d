"""The course of an adaptation: first to the camera's photos, then to the clinic's outlines."""

from collections.abc import Callable, Sequence
from contextlib import closing

from cupdisc.core.errors import CupdiscError
from cupdisc.core.outlines import CUP
from cupdisc.inference.model import Model
from cupdisc.io.cases import Case
from cupdisc.io.labels import read_label
from cupdisc.training.adaptation import cross_validation
from cupdisc.training.adaptation.cross_validation import Candidate
from cupdisc.training.adaptation.destination import Destination
from cupdisc.training.adaptation.page import describe_change, view_photos, write_comparison
from cupdisc.training.adaptation.patients import make_folds
from cupdisc.training.adaptation.request import LEAST_OUTLINED, Request
from cupdisc.training.adaptation.runs import TrainingRuns, default_steps

_FOLDS = 5

_CARD = """# A model adapted with cupdisc

```
{summary}
```

The figures of the model that it started from do not hold for this one: measure it with `cupdisc evaluate`
on outlines that it has not learned from.

This is research software and not a medical device. See `data_license.txt` for the terms of the weights.
"""


def adapt(request: Request, destination: Destination, *, say: Callable[[str], None] = print) -> None:
    """Write the adapted model and its page."""
    before = view_photos(Model(request.start), request.photos)
    # A detection of low confidence may be no disc, and training would only confirm the mistake.
    photos = [request.photos[name] for name, view in before.items() if not view.low_confidence]
    if not photos:
        raise CupdiscError(
            "no optic disc was found for sure in any of the photos; `cupdisc segment` shows why"
        )
    if left_out := len(request.photos) - len(photos):
        say(f"Left out, as unreadable or without a clear disc: {left_out} of {len(request.photos)} photos.")
    if destination.open():
        say("Going on from an interrupted run.")

    config = "adapt" if request.source else "self_train"
    steps = default_steps(config, len(photos)) if request.steps is None else request.steps
    folds = make_folds(request.patients, _FOLDS, request.seed)
    tuning_steps = default_steps("fine_tune", len(request.outlined)) if _shows_cups(request.outlined) else 0
    plan = [(config, steps), *[("fine_tune", tuning_steps)] * (len(folds) + 1)]

    chosen, summary = Candidate.of(request.start), []
    with closing(TrainingRuns(destination.work, [run for run in plan if run[1]], request.seed)) as runs:
        if steps:
            folder = runs.train(
                "camera", config, start=request.start, steps=steps, target_dir=photos, labelled=request.source
            )
            chosen = Candidate.of(folder)
            method = f"BEAL from {len(request.source)} labelled ones" if request.source else "self-training"
            summary.append(f"Adapted to {len(photos)} photos by {method}.")
        if folds:
            learners = _learners(request, chosen, runs, tuning_steps)
            validation = cross_validation.cross_validate(learners, folds)
            chosen = learners[validation.best](request.outlined, "all")
            summary += [
                f"Tried on {len(request.outlined)} outlined photos, in {len(folds)} folds:",
                str(validation),
            ]
        runs.skip_the_rest()

    bundle = destination.assemble(chosen.folder, chosen.settings, _CARD.format(summary="\n".join(summary)))
    after = view_photos(Model(bundle), request.photos)
    summary.append(describe_change(before, after))
    destination.finish(bundle)
    write_comparison(destination.page, before, after, "\n".join(summary))
    say("\n".join(summary))


def _learners(
    request: Request, adapted: Candidate, runs: TrainingRuns, steps: int
) -> dict[str, cross_validation.Learner]:
    def fine_tune(cases: Sequence[Case], attempt: str) -> Candidate:
        return Candidate.of(
            runs.train(attempt, "fine_tune", start=adapted.folder, steps=steps, labelled=cases)
        )

    learners: dict[str, cross_validation.Learner] = {
        cross_validation.UNCHANGED: lambda cases, attempt: Candidate.of(request.start),
        cross_validation.OFFSETS: cross_validation.offset_learner(adapted.folder, request.outlined),
    }
    return learners | {cross_validation.FINE_TUNING: fine_tune} if steps else learners


def _shows_cups(cases: Sequence[Case]) -> bool:
    """Whether enough masks have a cup for cross-validation to notice if fine-tuning spoils it."""
    return sum((read_label(case.labels, None) == CUP).any() for case in cases) >= LEAST_OUTLINED
