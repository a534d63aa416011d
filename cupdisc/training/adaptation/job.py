"""The one way to learn, for the command line, the review page and MONAI Label."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

from cupdisc.core.errors import CupdiscError
from cupdisc.core.paths import printable
from cupdisc.inference.model import Model
from cupdisc.training.adaptation.destination import Destination
from cupdisc.training.adaptation.examples import read_examples
from cupdisc.training.adaptation.findings import describe_study, plots_of
from cupdisc.training.adaptation.learning import FOLDS, Learned, Lesson
from cupdisc.training.adaptation.page import write_comparison
from cupdisc.training.adaptation.progress import Progress
from cupdisc.training.adaptation.request import Request
from cupdisc.training.adaptation.runs import TrainingRuns, default_steps
from cupdisc.training.adaptation.survey import View, gradable, survey, vcdr_of

_MOST_STEPS_A_PHOTO = 8
_USUAL_STEPS = 120


def adapt(
    request: Request,
    destination: Destination,
    *,
    say: Callable[[str], None] = print,
    show: Callable[[float], None] = lambda share: None,
) -> Learned:
    """Write the adapted model. `say` gets notes that may name photos; `show`, the share done."""
    start, progress, count = Model(request.start), Progress(show), len(request.photos)
    if request.start != request.model:
        say(
            f"{printable(request.model.name)} has seen these photos, so this starts from the model before it."
        )
    progress.expect(photo=count, outline=count, run=FOLDS, fine_tune=FOLDS * _USUAL_STEPS)
    before = survey(start, request.photos, lambda: progress.did("photo"))
    photos = _with_clear_discs(request, before, say)
    examples, astray = read_examples(start, request.outlined)
    if astray:
        names = ", ".join(printable(case.name) for case in astray)
        say(f"Left out, since the model finds no disc where they are outlined: {names}.")
    lesson = Lesson(request, examples, vcdr_of(before, gradable(before)))
    if destination.open():
        say("Going on from an interrupted run.")

    overlay, steps = "adapt" if request.source else "self_train", request.steps
    if steps is None:
        steps = min(default_steps(request.start, overlay), _MOST_STEPS_A_PHOTO * len(photos))
    tunings = (len(lesson.folds) + 1) * bool(lesson.steps)
    progress.expect(
        outline=count, run=tunings + bool(steps), fine_tune=tunings * lesson.steps, **{overlay: steps}
    )
    runs, adapted, paragraphs = TrainingRuns(destination.work, request.seed, progress), start, []
    if steps:
        options = {"target_dir": photos, "labelled": request.source}
        adapted = Model(runs.train("camera", overlay, start=request.start, steps=steps, **options))
        method = f"BEAL from {len(request.source)} labelled ones" if request.source else "self-training"
        paragraphs.append(f"Adapted to {len(photos)} photos by {method}.")
    learned = lesson.learn(start, adapted, runs) if request.outlined else Learned(adapted, [])

    progress.expect(outline=len(before))
    after = survey(learned.model, before, lambda: progress.did("outline"))
    study = describe_study(before, after, sampled_from=request.photo_count * (request.photo_count > count))
    text = "\n\n".join(paragraphs := [*paragraphs, *learned.paragraphs, study])
    plots = plots_of(learned.validation, before, after)
    destination.finish(learned.model, text, plots, taught_by=[example.case.photo for example in examples])
    if destination.page:
        write_comparison(destination.page, before, after, text, plots)
    show(1)
    return replace(learned, paragraphs=paragraphs)


def _with_clear_discs(request: Request, views: Mapping[str, View], say: Callable[[str], None]) -> list[Path]:
    # A detection of low confidence may be no disc, and training would only confirm the mistake.
    photos = [request.photos[name] for name, view in views.items() if not view.low_confidence]
    if not photos:
        raise CupdiscError(
            "no optic disc was found for sure in any of the photos; `cupdisc segment` shows why"
        )
    if left_out := len(request.photos) - len(photos):
        say(f"Left out, as unreadable or without a clear disc: {left_out} of {len(request.photos)} photos.")
    return photos
