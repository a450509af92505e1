"""Telling a list of words, as in "poor and rushed", from statements that a conjunction joins."""

from collections.abc import Sequence

from causalnlp_robust import words
from causalnlp_robust.clauses import Clause

_OWN_SUBJECT = words.DETERMINERS | words.SUBJECTS | words.BACK_REFERENCES


def joins_statements(left: Clause, right: Clause) -> bool:
    """Return whether a conjunction is between two statements, and not as in "blue and crimson"."""
    if len(right.opener) > 1 or right.words[0] in _OWN_SUBJECT | words.VERBS:
        return True
    ended = left.tokens[-1].in_aspect or len(left.tokens) - 1 in left.opinions
    return ended and (right.tokens[0].in_aspect or _opens_with_opinion(right))


def is_part_of_list(clauses: Sequence[Clause], part: range) -> bool:
    """Return whether the opinions in some clauses of a sentence go on before or after them."""
    first, last = clauses[part.start], clauses[part.stop - 1]
    if part.stop < len(clauses) and goes_on(last, clauses[part.stop]):
        return True
    return part.start > 0 and ends_list(clauses[part.start - 1], first)


def ends_list(before: Clause, clause: Clause) -> bool:
    """Return whether a clause's opinion begins before it, as in "we had slow and rude service"."""
    finished = before.tokens[-1].in_aspect or (before.has_aspect and before.has_verb)
    return not finished and not clause.starts_sentence and _opens_with_opinion(clause)


def goes_on(clause: Clause, following: Clause) -> bool:
    """Return whether a clause has no subject, and so says more of that of the one before."""
    has_subject = following.tokens[0].in_aspect or following.words[0] in _OWN_SUBJECT
    if clause.tokens[-1].in_aspect or has_subject or _is_phrase(following):
        return False
    if not following.starts_sentence:
        return True
    describes = following.words[0] in words.LINKING | words.DEGREES | {"not"}  # "Felt itchy."
    return describes and not following.has_aspect


def _opens_with_opinion(clause: Clause) -> bool:
    return bool(clause.opinions) and words.DEGREES.issuperset(clause.words[: clause.opinions[0]])


def _is_phrase(clause: Clause) -> bool:
    """Return whether a clause is an opinion and then its aspect, as "very friendly staff" is."""
    return _opens_with_opinion(clause) and clause.words[clause.opinions[0] + 1 :][:1] == [""]
