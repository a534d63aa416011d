"""Choosing photos whose cups cover a study's range evenly: farthest-point sampling on vCDR."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np


class Cup(NamedTuple):
    """`group` is equal for the photos of one patient."""

    vcdr: float
    group: Hashable


def spread_over(cups: Sequence[Cup], count: int, *, taken: Sequence[Cup] = (), gap: float = 0) -> list[int]:
    """The indices of up to `count` cups: the smallest and the largest, and then each in the widest gap left.

    A group comes again only once all have come.

    Args:
        taken: chosen before, so that the new ones fill the gaps between them.
        gap: stop when no cup is further than this from all that are chosen.
    """
    numbers: dict[Hashable, int] = {}
    groups = np.array([numbers.setdefault(cup.group, len(numbers)) for cup in cups], int)
    vcdr, uses = np.array([cup.vcdr for cup in cups]), np.zeros(len(numbers) + 1)
    np.add.at(uses, [numbers.get(cup.group, -1) for cup in taken], 1)
    known = np.array([-np.inf, *sorted(cup.vcdr for cup in taken), np.inf])
    above = np.searchsorted(known, vcdr)
    distance = np.minimum(known[above] - vcdr, vcdr - known[above - 1])
    free, chosen = np.ones(len(cups), bool), list[int]()
    while len(chosen) < count and (open_ := free & (distance >= gap)).any():
        [fresh] = np.nonzero(open_ & (uses[groups] == uses[groups[open_]].min()))
        sizes = [*known[1:-1], *vcdr[chosen]]
        # Past an end, a model has nothing on the other side to go by.
        need = distance * (1 + ((vcdr < min(sizes)) | (vcdr > max(sizes)))) if sizes else -vcdr
        best = fresh[np.argmax(need[fresh])]
        chosen.append(int(best))
        free[best], distance = False, np.minimum(distance, np.abs(vcdr - vcdr[best]))
        uses[groups[best]] += 1
    return chosen
