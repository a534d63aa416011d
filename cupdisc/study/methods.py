"""`methods.txt`: a paper's paragraphs, with this study's own counts."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from cupdisc.core.version import VERSION
from cupdisc.inference.lineage import taught_by
from cupdisc.inference.model_folder import CUP_MODEL, SHIPPED, shipped_kind
from cupdisc.study.change import LEAST_PAIRS, USUAL_LIMIT, Noise
from cupdisc.study.patients import LEAST_REFERENCE, PERCENTILE, Reference
from cupdisc.study.row import Row
from cupdisc.study.visits import PERSON, Visit

_SOURCES = {
    "cupdisc": f"The cupdisc authors. cupdisc, version {VERSION}.",
    "Wang": "Wang S, Yu L, Li K, Yang X, Fu CW, Heng PA. Boundary and entropy-driven adversarial learning "
    "for fundus image segmentation. MICCAI 2019.",
    "Sedai": "Sedai S, Mahapatra D, Hewavitharanage S, Maetschke S, Garnavi R. Semi-supervised segmentation "
    "of optic cup in retinal fundus images using variational autoencoder. MICCAI 2017.",
    "Orlando": "Orlando JI et al. REFUGE Challenge. Medical Image Analysis 59:101570, 2020.",
    "Sivaswamy": "Sivaswamy J et al. Drishti-GS. ISBI 2014.",
    "Fu": "Fu H et al. PALM. 2019. doi:10.21227/55pk-8z03.",
    "Foster": "Foster PJ, Buhrmann R, Quigley HA, Johnson GJ. The definition and classification of glaucoma "
    "in prevalence surveys. British Journal of Ophthalmology 86:238-242, 2002.",
    "Bennett": "Bennett AG, Rudnicka AR, Edgar DF. Improvements on Littmann's method of determining the size "
    "of retinal features by fundus photography. Graefe's Archive 232:361-367, 1994.",
}
_PUBLIC = (
    "experts' outlines in REFUGE [Orlando], Drishti-GS [Sivaswamy] and PALM [Fu], and from model-labelled "
    "public photos"
)


def methods_text(*paragraphs: str) -> str:
    """Each source that they name in brackets gets a number."""
    text = "\n\n".join(filter(None, paragraphs))
    cited = sorted((key for key in _SOURCES if f"[{key}]" in text), key=lambda key: text.index(f"[{key}]"))
    for number, key in enumerate(cited, 1):
        text = text.replace(f"[{key}]", f"[{number}]")
    return "\n".join([text, "", *(f"[{number}] {_SOURCES[key]}" for number, key in enumerate(cited, 1)), ""])


def about_photos(rows: Sequence[Row]) -> str:
    fates = Counter(row.review.verdict or row.status_and_reason()[0] for row in rows)
    graders = {row.review.grader for row in rows if row.review.verdict} - {""}
    text = (
        f"The optic disc and cup were measured with cupdisc {VERSION} [cupdisc] in "
        f"{_counted(len(rows), 'fundus photo')}. Of these, {fates['failed']} failed, {fates['review']} were "
        f"flagged by the checks and await review, "
        f"and {fates['ok']} passed the checks and were not reviewed. "
    )
    if any(fates[verdict] for verdict in ("accepted", "corrected", "rejected")):
        text += (
            f"{_counted(len(graders), 'grader') if graders else 'A person'} accepted {fates['accepted']}, "
            f"corrected or drew {fates['corrected']}, and rejected {fates['rejected']}. "
        )
    if any(row.subject.axial_length for row in rows):
        text += (
            "Sizes were corrected for axial length by Littmann's method with Bennett's formula [Bennett]. "
        )
    return text + "The vertical cup-to-disc ratio (vCDR) is the cup's vertical extent over the disc's."


def about_models(rows: Sequence[Row], at_hand: Mapping[str, Path]) -> str:
    drawings = (row.measured_drawing for row in rows)
    uses = Counter(drawing.model for drawing in drawings if drawing and not drawing.by_person)
    return " ".join(
        f"The model {name or 'of cupdisc 0.6.0 or earlier'} drew the outlines of {_counted(count, 'photo')}."
        + (_about_model(at_hand[name]) if name in at_hand else "")
        for name, count in sorted(uses.items())
    )


def _about_model(folder: Path) -> str:
    kind = (
        "a variational autoencoder [Sedai]" if shipped_kind(folder) == CUP_MODEL else "BEAL's network [Wang]"
    )
    if folder.parent == SHIPPED:
        return f" It is {kind}, and learned from {_PUBLIC}."
    if taught := taught_by(folder):
        return f" It is {kind}, adapted with a person's outlines of {_counted(len(taught), 'photo')}."
    return f" It is {kind}, trained or adapted by the user; its folder's docs/README.md says how."


def about_audit(size: int, agreements: Sequence[Mapping[str, Any]]) -> str:
    if not agreements:
        return "No audit has measured the outlines' error on these photos."
    return " ".join(
        [
            f"For an audit, a random sample of {_counted(size, 'photo')} that passed the checks was "
            "drawn, to be outlined from nothing, with all other outlines and numbers hidden. No model "
            "learned from it.",
            *map(_about_agreement, agreements),
        ]
    )


def _about_agreement(cells: Mapping[str, Any]) -> str:
    text = (
        "Between {first} and {second}, on {photos} of them, Dice was {disc_dice:.3f} for the disc and "
        "{cup_dice:.3f} for the cup, and vCDR differed by {vcdr_error:.3f} on average, with a bias of "
        "{vcdr_bias:+.3f}"
    )
    if "vcdr_icc" in cells:
        text += " (95% limits of agreement {vcdr_lower_limit:+.3f} to {vcdr_upper_limit:+.3f}; "
        text += "ICC(2,1) {vcdr_icc:.3f})"
    return text.format_map(cells) + "."


def about_patients(patients: Sequence[Sequence[Visit]], noise: Noise, reference: Reference | None) -> str:
    return " ".join(_sentences_on_patients(patients, noise, reference)) if patients else ""


def _sentences_on_patients(
    patients: Sequence[Sequence[Visit]], noise: Noise, reference: Reference | None
) -> Iterator[str]:
    eyes = sum(len({visit.eye for visit in visits if visit.eye}) for visits in patients)
    usable = sum(len({visit.eye for visit in visits if visit.used}) for visits in patients)
    yield (
        f"The photos show {_counted(eyes, 'eye')} of {_counted(len(patients), 'patient')}; "
        f"{_counted(usable, 'eye')} had a usable photo. An eye's value at a visit is the median over its "
        "photos that a person outlined or, without any, over those that were accepted or passed the checks."
    )
    for author, (limit, pairs) in sorted(noise.limits.items()):
        by = "a person" if author == PERSON else f"the model {author}"
        yield (
            f"In {pairs} pairs of photos of one eye at one visit, outlined by {by}, 95% of differences in "
            f"vCDR were within {limit:.3f}."
        )
    if any(visit.date for visits in patients for visit in visits):
        yield (
            "A change is from the eye's first usable visit, and is marked where it exceeds the 95% limit of "
            f"repeated photos. For a model with fewer than {LEAST_PAIRS} pairs in this study, that limit is "
            f"cupdisc's published {USUAL_LIMIT}."
        )
    if reference:
        vcdr, asymmetry = (
            f"not given, for lack of {LEAST_REFERENCE} patients" if each is None else f"{each:.3f}"
            for each in (reference.vcdr, reference.asymmetry)
        )
        yield (
            f"In the reference group ({reference.column}: {reference.value}), the {PERCENTILE}th percentile "
            f"[Foster] of vCDR in {_counted(reference.eyes, 'eye')} was {vcdr}, and that of its asymmetry in "
            f"{_counted(reference.pairs, 'patient')} was {asymmetry}."
        )


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
