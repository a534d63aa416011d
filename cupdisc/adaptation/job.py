"""The course of an adaptation: first to the camera's photos, then to the clinic's outlines."""

from collections.abc import Callable, Sequence
from contextlib import closing

from cupdisc.adaptation import clinic
from cupdisc.adaptation.clinic import Candidate
from cupdisc.adaptation.destination import Destination
from cupdisc.adaptation.page import describe_change, view_photos, write_comparison
from cupdisc.adaptation.patients import make_folds
from cupdisc.adaptation.request import LEAST_OUTLINED, Request
from cupdisc.adaptation.runs import Runs, default_steps
from cupdisc.cases import Case
from cupdisc.errors import CupdiscError
from cupdisc.labels import read_label
from cupdisc.model import Model
from cupdisc.outlines import CUP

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
    # A doubtful sighting may be no disc, and training would only confirm the mistake.
    photos = [request.photos[name] for name, view in before.items() if not view.doubtful]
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
    with closing(Runs(destination.work, [run for run in plan if run[1]], request.seed)) as runs:
        if steps:
            folder = runs.train(
                "camera", config, start=request.start, steps=steps, target_dir=photos, labelled=request.source
            )
            chosen = Candidate.of(folder)
            method = f"BEAL from {len(request.source)} labelled ones" if request.source else "self-training"
            summary.append(f"Adapted to {len(photos)} photos by {method}.")
        if folds:
            learners = _learners(request, chosen, runs, tuning_steps)
            trial = clinic.cross_validate(learners, folds)
            chosen = learners[trial.best](request.outlined, "all")
            summary += [
                f"Tried on {len(request.outlined)} outlined photos, in {len(folds)} folds:",
                str(trial),
            ]
        runs.skip_the_rest()

    bundle = destination.assemble(chosen.folder, chosen.settings, _CARD.format(summary="\n".join(summary)))
    after = view_photos(Model(bundle), request.photos)
    summary.append(describe_change(before, after))
    destination.finish(bundle)
    write_comparison(destination.page, before, after, "\n".join(summary))
    say("\n".join(summary))


def _learners(request: Request, adapted: Candidate, runs: Runs, steps: int) -> dict[str, clinic.Learner]:
    def fine_tune(cases: Sequence[Case], attempt: str) -> Candidate:
        return Candidate.of(
            runs.train(attempt, "fine_tune", start=adapted.folder, steps=steps, labelled=cases)
        )

    learners: dict[str, clinic.Learner] = {
        clinic.UNCHANGED: lambda cases, attempt: Candidate.of(request.start),
        clinic.OFFSETS: clinic.offset_learner(adapted.folder, request.outlined),
    }
    return learners | {clinic.FINE_TUNING: fine_tune} if steps else learners


def _shows_cups(cases: Sequence[Case]) -> bool:
    """Whether enough masks have a cup for cross-validation to notice if fine-tuning spoils it."""
    return sum((read_label(case.labels, None) == CUP).any() for case in cases) >= LEAST_OUTLINED
