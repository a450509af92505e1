"""The claims that the committed runs are held against. Published differences are in points."""

from collections.abc import Iterator
from typing import NamedTuple


class Claim(NamedTuple):
    """`row` scores above `reference`. Both are folders of `results/<domain>`."""

    domain: str
    row: str
    reference: str
    score: str
    """`ars`, `polar`, `accuracy`, `mams`, a variant, or two variants as `a less b`."""
    published: float | None = None
    margin: float = 0
    """How far below the reference still counts."""
    setting: str | None = None
    """A column of the reference's `alternatives.jsonl`, in place of its prediction."""


def _both(row: str, reference: str, score: str, *published: float | None) -> Iterator[Claim]:
    for domain, figure in zip(("laptop", "restaurant"), published or (None, None), strict=True):
        yield Claim(domain, row, reference, score, figure)


def _part(row: str, reference: str, published: float) -> Claim:
    ours, theirs = f"diner_{row}-minilm", f"diner_{reference}-minilm"
    return Claim("laptop", ours, theirs, "accuracy", published)


_DINER = ("diner_roberta-short", "roberta-short")
_DINER_PAPER = ("diner_roberta-paper", "roberta-paper")
_SENTA_PAPER = ("senta_paper-paper", "senta_paper_plain-paper")
_ROBUST2 = ("robust2_roberta-own", "robust_roberta-short")
_ROBUST2_SMALL = ("robust2-small", "robust-small")
_OTHER_FUSIONS = {
    "sum_sigmoid": 0.54,
    "sum_vanilla": 2.19,
    "mul_sigmoid": 12.79,
    "mul_vanilla": 23.50,
    "mul_tanh": 24.41,
}
_IN_BOTH = (*_DINER_PAPER, "senta_paper-paper", *_DINER, "bert-short")
_RIVALS = {
    "laptop": ("diner-paper", "bert-paper", *_IN_BOTH),
    "restaurant": ("diner-short", "senta-short", *_IN_BOTH),
}

CLAIMS: dict[str, list[Claim]] = {
    "DINER beats its baseline": [
        *_both(*_DINER_PAPER, "ars", 3.13, 4.06),
        Claim("laptop", "diner-paper", "bert-paper", "ars", 4.23),
        *_both(*_DINER, "ars", 3.13, 4.06),
        Claim("restaurant", "diner-short", "bert-short", "ars", 4.37),
    ],
    "DINER's gain is more than answering neutral more often": [
        *_both(*_DINER_PAPER, "polar"),
        Claim("laptop", "diner-paper", "bert-paper", "polar"),
        *_both(*_DINER, "polar"),
        Claim("restaurant", "diner-short", "bert-short", "polar"),
    ],
    "DINER gains most on RevTgt": [
        *_both(*_DINER_PAPER, "revtgt less revnon", 1.83, 5.73),
        *_both(*_DINER_PAPER, "revtgt less adddiff", 0.84, 4.04),
        *_both(*_DINER, "revtgt less revnon", 1.83, 5.73),
        *_both(*_DINER, "revtgt less adddiff", 0.84, 4.04),
    ],
    "Each step of DINER's ablation helps": [
        _part("ablation_nwgm", "ablation_vanilla", 0.48),
        _part("ablation_ipw", "ablation_nwgm", 0.06),
        _part("ablation_tde", "ablation_ipw", 0.42),
        _part("ablation_aspect", "ablation_vanilla", 0.27),
        _part("fusion_sum_tanh", "ablation_tde", 0.59),
    ],
    "sum_tanh is the best fusion": [
        _part("fusion_sum_tanh", f"fusion_{name}", gain) for name, gain in _OTHER_FUSIONS.items()
    ],
    "Subtracting at inference helps": [
        Claim(domain, name, name, "ars", setting="remove=[]")
        for domain, names in _RIVALS.items()
        for name in names
        if name.startswith("diner")
    ],
    "SENTA beats BERT and Distill": [
        *_both(*_SENTA_PAPER, "accuracy", 3.52, 3.93),
        Claim("laptop", "senta_paper-paper", "distill_paper-paper", "accuracy", 1.59),
        Claim("restaurant", "senta-short", "bert-short", "accuracy", 3.93),
    ],
    "SENTA keeps its accuracy on the original rows, within 2 points": [
        *(claim._replace(margin=2) for claim in _both(*_SENTA_PAPER, "original", 0.01, 0.80)),
        Claim("restaurant", "senta-short", "bert-short", "original", 0.80, margin=2),
    ],
    "robust beats them all on ARTS": [
        Claim(domain, "robust_roberta-short", name, "ars")
        for domain, names in _RIVALS.items()
        for name in names
    ],
    "robust beats them all on natural MAMS sentences": [
        Claim("restaurant", "robust_roberta-short", name, "mams") for name in _RIVALS["restaurant"]
    ],
    "robust2 beats robust": [
        Claim("cebab", *_ROBUST2_SMALL, "ars"),
        Claim("restaurant", *_ROBUST2_SMALL, "mams"),
        Claim("restaurant", *_ROBUST2_SMALL, "ars"),
        Claim("restaurant", *_ROBUST2, "mams"),
        *_both(*_ROBUST2, "ars"),
    ],
    "robust2 keeps the plain model's accuracy on the original rows, within 1 point": [
        claim._replace(margin=1)
        for claim in _both("robust2_roberta-own", "roberta-paper", "original")
    ],
    "DINER and SENTA gain more on MAMS than dividing by the label prior does": [
        Claim("restaurant", f"{name}-short", "label_prior-short", "mams")
        for name in ("diner", "senta")
    ],
}
