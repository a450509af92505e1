"""The claims that the committed runs are held against."""

from typing import NamedTuple

DOMAINS = ("laptop", "restaurant")


class Pair(NamedTuple):
    """`row` should score above `reference`. Both are folders of `results/<domain>`."""

    domain: str
    row: str
    reference: str


class Claim(NamedTuple):
    """A statement that is true only if every one of its pairs bears it out."""

    statement: str
    score: str
    """`ars`, `polar`, `accuracy`, `mams`, a variant, or two variants as `a less b`."""
    pairs: list[Pair]
    margin: float = 0
    """How far below the reference still counts."""
    setting: str | None = None
    """A column of the reference's `alternatives.jsonl`, in place of its prediction."""


def _both(row: str, reference: str) -> list[Pair]:
    return [Pair(domain, row, reference) for domain in DOMAINS]


def _part(row: str, reference: str) -> Pair:
    return Pair("laptop", f"diner_{row}-minilm", f"diner_{reference}-minilm")


def _robust_over(*rivals: str, domains: tuple[str, ...] = DOMAINS) -> list[Pair]:
    return [Pair(domain, "robust_roberta-short", rival) for domain in domains for rival in rivals]


_DINER = ("diner_roberta-paper", "roberta-paper")
_DINER_SHORT = ("diner_roberta-short", "roberta-short")
_SENTA = ("senta_paper-paper", "senta_paper_plain-paper")
_ROBUST2 = ("robust2_roberta-own", "robust_roberta-short")
_EDITS = ("robust_edits_roberta-short", "robust_roberta-short")
_OTHER_FUSIONS = ("sum_sigmoid", "sum_vanilla", "mul_sigmoid", "mul_vanilla", "mul_tanh")

_AT_THE_PAPERS_SCHEDULES = [
    Claim("DINER beats plain RoBERTa", "ars", _both(*_DINER)),
    Claim("DINER beats plain BERT", "ars", _both("diner-paper", "bert-paper")),
    Claim("DINER's gain is more than answering neutral more often", "polar", _both(*_DINER)),
    Claim(
        "DINER gains more on RevTgt than on RevNon",
        "revtgt less revnon",
        _both(*_DINER),
    ),
    Claim(
        "DINER gains more on RevTgt than on AddDiff",
        "revtgt less adddiff",
        _both(*_DINER),
    ),
    Claim(
        "DINER's subtraction at inference helps",
        "ars",
        _both("diner_roberta-paper", "diner_roberta-paper"),
        setting="remove=[]",
    ),
    Claim(
        "Each step of DINER's ablation helps (small encoder)",
        "accuracy",
        [
            _part("ablation_nwgm", "ablation_vanilla"),
            _part("ablation_ipw", "ablation_nwgm"),
            _part("ablation_tde", "ablation_ipw"),
            _part("ablation_aspect", "ablation_vanilla"),
            _part("fusion_sum_tanh", "ablation_tde"),
        ],
    ),
    Claim(
        "sum_tanh is DINER's best fusion (small encoder)",
        "accuracy",
        [_part("fusion_sum_tanh", f"fusion_{name}") for name in _OTHER_FUSIONS],
    ),
    Claim("SENTA beats plain BERT", "accuracy", _both(*_SENTA)),
    Claim(
        "SENTA beats Distill",
        "accuracy",
        [Pair("laptop", "senta_paper-paper", "distill_paper-paper")],
    ),
    Claim(
        "SENTA loses under 2 points on the original rows",
        "original",
        _both(*_SENTA),
        margin=2,
    ),
]
_ROBUST = [
    Claim(
        "robust at the short schedule beats RoBERTa and DINER at the paper's",
        "ars",
        _robust_over(*_DINER),
    ),
    Claim(
        "robust beats them on natural sentences too",
        "mams",
        _robust_over(*_DINER, domains=("restaurant",)),
    ),
    Claim(
        "robust beats RoBERTa and DINER when all have the short schedule",
        "ars",
        _robust_over(*_DINER_SHORT),
    ),
    Claim(
        "robust beats those short runs on natural sentences too",
        "mams",
        _robust_over(*_DINER_SHORT, domains=("restaurant",)),
    ),
    Claim("robust2 beats robust", "ars", _both(*_ROBUST2)),
    Claim("robust2 beats robust on natural sentences", "mams", [Pair("restaurant", *_ROBUST2)]),
    Claim(
        "robust2 loses under 1 point to plain RoBERTa on the original rows",
        "original",
        _both("robust2_roberta-own", "roberta-paper"),
        margin=1,
    ),
]
_EDITS_AGAINST_RULES = [
    Claim("Edits beat the reversal rules", "ars", _both(*_EDITS)),
    Claim("Edits beat the rules on natural sentences", "mams", [Pair("restaurant", *_EDITS)]),
    Claim("Edits lose under 1 point on the original rows", "original", _both(*_EDITS), margin=1),
]

CLAIMS = {
    "papers": _AT_THE_PAPERS_SCHEDULES,
    "robust": _ROBUST,
    "edits": _EDITS_AGAINST_RULES,
}
