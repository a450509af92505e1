"""A bolder way to find an aspect's opinion: the nearest words that agree with its label."""

from collections.abc import Sequence

from causalnlp import Span, Unsure
from causalnlp_robust import opinions
from causalnlp_robust.clauses import Clause
from causalnlp_robust.opinions import Plan


def plan(clauses: Sequence[Clause], span: Span, polarity: int) -> Plan:
    """Take the agreeing words of the aspect's clause, or else of a neighbour with no aspect.

    It reaches more rows than `opinions.plan`, and more of their new labels are wrong.
    """
    home = opinions.clause_of(clauses, span)
    for number in (home, home + 1, home - 1):
        if not 0 <= number < len(clauses):
            continue
        clause = clauses[number]
        if number != home and (clause.has_aspect or clauses[max(number, home)].starts_sentence):
            continue
        found = [
            (clause, n) for n in clause.opinions if opinions.polarity_of(clause, n) == polarity
        ]
        if found:
            return Plan(found, range(min(number, home), max(number, home) + 1), None)
    raise Unsure("no opinion word near the aspect agrees with its label")
