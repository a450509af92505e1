"""Finding the words that carry an aspect's label, and the edits that reverse them.

There is no parser, so only a few plain patterns are taken. Anything else is left alone.
"""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from random import Random

from causalnlp import Span, Unsure
from causalnlp_robust.english import word_lists
from causalnlp_robust.english.clauses import Clause
from causalnlp_robust.english.text_edits import Edit

_MODIFIERS = word_lists.DEGREES | word_lists.ARTICLES
_AFTER_A_LINKING_VERB = _MODIFIERS | {"not", "never", "one", "of"}
_AFTER_A_NEGATOR = _MODIFIERS | {"be", "been"}
_OF_AN_OPINION = _MODIFIERS - {"that"}
_BETWEEN_OPINION_AND_ASPECT = word_lists.DETERMINERS | word_lists.DEGREES | {"with", "by", "about"}
_FUNCTION_WORDS = word_lists.PREPOSITIONS.union(
    word_lists.VERBS, word_lists.SUBJECTS, word_lists.BACK_REFERENCES, ("when", "who", "and", ",")
)
_GRAMMAR = _FUNCTION_WORDS | word_lists.DETERMINERS
_NEVER_NEGATED = word_lists.SCALES | word_lists.EXTREME | word_lists.MILD
_STARTS_A_STATEMENT = word_lists.VERBS | word_lists.SUBJECTS | {"that", "who", "when"}
_MOST_AROUND = 5  # words of a clause, on either side of an aspect and its opinion
_MOST_UNKNOWN = 2  # of those before that are not grammar, and so may hold an opinion too


@dataclass(frozen=True)
class Reversal:
    edits: list[Edit]
    clauses: range
    """The positions of the clauses that speak of the aspect."""


@dataclass(frozen=True)
class Plan:
    """Which words carry the opinion on one aspect. It holds no random choice, so it can be kept."""

    words: list[tuple[Clause, int]]
    clauses: range


def plan(text: str, clauses: Sequence[Clause], span: Span, polarity: int) -> Plan:
    """Find all that is said of the aspect at `span`, or raise `Unsure`.

    `polarity` is 1 if the aspect's label is praise, and -1 if it is blame.
    """
    home = clause_of(clauses, span)
    own = attached_opinions(clauses[home], span)
    if not own:
        raise Unsure("no opinion word was found for the aspect")
    first, last = _extent(clauses, home, own)
    found: list[tuple[Clause, int]] = []
    for number in range(first, last + 1):
        clause = clauses[number]
        places = own if number == home else clause.opinions
        _check_clause(clause, places, span if number == home else None, polarity)
        found += [(clause, place) for place in places]
    if text[clauses[last].tokens[-1].end :].lstrip().startswith("?"):
        raise Unsure("the opinion is hedged or compared")
    return Plan(found, range(first, last + 1))


def reverse(text: str, planned: Plan, random: Random) -> Reversal:
    """Return the edits that reverse an opinion, or raise `Unsure`."""
    edits = [_flipped(text, clause, place, random) for clause, place in planned.words]
    if len({edit.start for edit in edits}) < len(edits):
        raise Unsure("the opinion has no plain opposite")
    return Reversal(edits, planned.clauses)


def check_decisive(clause: Clause, span: Span) -> None:
    """Raise `Unsure` if flipping an aspect's opinion words may not be enough to flip its label."""
    said, own, places = clause.words, attached_opinions(clause, span), clause.places(span)
    # "Low price" is an opinion. In a longer clause, a size is often only a fact.
    phrase = own[-1] < places[0] and len(said) <= 3
    if not phrase and word_lists.SCALES.issuperset(said[place] for place in own):
        raise Unsure("a size or degree may be no opinion")
    before, after = said[: min(own[0], places[0])], said[max(own[-1], places[-1]) + 1 :]
    before = [word for word in before if word and word not in _MODIFIERS]
    after = [word for word in after if word and word not in _MODIFIERS]
    # "A great brand for the cost" may follow. "Generous portions hit the spot" says more.
    plain = len(after) < 2 or not word_lists.PREPOSITIONS.isdisjoint(after[:2])
    long = max(len(before), len(after)) > _MOST_AROUND
    long |= sum(word not in _GRAMMAR for word in before) > _MOST_UNKNOWN
    if long or not plain or not _STARTS_A_STATEMENT.isdisjoint(after):
        raise Unsure("more is said of the aspect than is understood")


def clause_of(clauses: Sequence[Clause], span: Span) -> int:
    """Return the position of the first clause that overlaps a span."""
    number = bisect_right(clauses, span.start, key=lambda clause: clause.tokens[-1].end)
    if number < len(clauses) and clauses[number].places(span):
        return number
    raise Unsure("the aspect is not in the text")


def attached_opinions(clause: Clause, span: Span) -> list[int]:
    """Return the aspect's opinion words, as in "great food" or "the food is great"."""
    said, places, opinions = clause.words, clause.places(span), clause.opinions
    found, is_opinion = [], set(opinions)
    reach = places[0] - 1  # the first word from which an opinion can still lead up to the aspect
    while reach > 0 and (reach - 1 in is_opinion or said[reach - 1] in _BETWEEN_OPINION_AND_ASPECT):
        reach -= 1
    for place in opinions:
        if place < reach:
            continue
        if place < places[0]:
            between = [n for n in range(place + 1, places[0]) if n not in is_opinion]
            strange = [n for n in between if said[n] not in _BETWEEN_OPINION_AND_ASPECT]
            modifier = between == strange == [places[0] - 1] and said[strange[0]].isalpha()
            near = not strange or (modifier and said[strange[0]] not in _FUNCTION_WORDS)
            if near and (said[place] not in word_lists.SCALES or place + 1 == places[0]):
                found.append(place)
            continue
        verb = place - 1
        while verb > places[-1] and said[verb] in _AFTER_A_LINKING_VERB:
            verb -= 1
        if verb - places[-1] > 5:  # more than four words lie between the aspect and the verb
            continue
        between_words = said[places[-1] + 1 : verb]
        listed = "" in between_words  # the verb may be another aspect's alone
        if (
            verb > places[-1]
            and said[verb] in word_lists.LINKING - word_lists.BACK_REFERENCES - word_lists.SUBJECTS
            and (word_lists.SUBJECTS | word_lists.BACK_REFERENCES | {"that", "who"}).isdisjoint(
                between_words
            )
            and not (
                listed and not word_lists.DETERMINERS.issuperset(filter(None, said[: places[0]]))
            )
        ):
            found.append(place)
    return found


def clause_polarity(clause: Clause) -> int:
    """Return 1 if all of a clause's opinions praise, -1 if all blame, and otherwise 0."""
    signs = {polarity_of(clause, place) for place in clause.opinions} - {0}
    return signs.pop() if len(signs) == 1 else 0


def _extent(clauses: Sequence[Clause], home: int, own: Sequence[int]) -> tuple[int, int]:
    """Return the first and last clause about the aspect, as in "fresh, hot and tasty"."""

    def fragment(clause: Clause) -> bool:
        return not clause.has_aspect and not clause.has_verb

    def goes_on(clause: Clause) -> bool:
        refers = not word_lists.BACK_REFERENCES.isdisjoint(clause.words) and not clause.has_aspect
        if clause.starts_sentence:
            return refers
        return (
            refers
            or fragment(clause)
            or (clause.words[0] in word_lists.VERBS and not clause.has_aspect)
        )

    first = last = home
    if _MODIFIERS.issuperset(clauses[home].words[: own[0]]):  # "friendly and attentive staff"
        while first and not clauses[first].starts_sentence and fragment(clauses[first - 1]):
            first -= 1
    while last + 1 < len(clauses) and goes_on(clauses[last + 1]):
        last += 1
    return first, last


def _check_clause(clause: Clause, places: Sequence[int], span: Span | None, polarity: int) -> None:
    """Raise `Unsure` unless flipping the words at `places` reverses all that a clause says."""
    said = clause.words
    if not places or (span is None and len(said) > 5):
        raise Unsure("more is said of the aspect than is understood")
    if span is None and not word_lists.SCALES.isdisjoint(said[place] for place in places):
        raise Unsure("a size or degree may be no opinion")  # "sturdy darts, but small"
    hedged = {("at", "best"), ("at", "all"), ("one", "bit")}.intersection(pairwise(said))
    if hedged or not word_lists.HEDGES.isdisjoint(said) or ("would" in said and "be" in said):
        raise Unsure("the opinion is hedged or compared")
    negators = {
        n for n, word in enumerate(said) if word in word_lists.NEGATORS or word.endswith("n't")
    }
    if negators - {_negator(clause, place) for place in places}:
        raise Unsure("a negation's reach is unclear")
    if any(polarity_of(clause, place) == -polarity for place in places):
        raise Unsure("the opinion words disagree with the label")
    shared = span is not None and said.count("") > len(clause.places(span))
    loose = [n for n in clause.opinions if n not in places and said[n] not in word_lists.SCALES]
    if loose and not shared:
        raise Unsure("more is said of the aspect than is understood")


def _negator(clause: Clause, place: int) -> int | None:
    said = clause.words
    for before in range(place - 1, -1, -1):
        if said[before] in word_lists.POSITIVE_FORMS:
            return before
        if said[before] not in _AFTER_A_NEGATOR:
            break
    return None


def polarity_of(clause: Clause, place: int) -> int:
    """Return 1 for an opinion word that praises, -1 for one that blames, and 0 for a size."""
    word = clause.words[place]
    valence = 0 if word in word_lists.SCALES else word_lists.valences()[word]
    return valence if _negator(clause, place) is None else -valence


def _flipped(text: str, clause: Clause, place: int, random: Random) -> Edit:
    """Return the edit that drops a word's negator, or else inserts one or uses an antonym."""
    said, tokens = clause.words, clause.tokens
    if (negator := _negator(clause, place)) is not None:
        new, end = word_lists.POSITIVE_FORMS[said[negator]], tokens[negator + 1].start
        return _cased(text, tokens[negator].start, end, new and f"{new} ")
    word, start = said[place], place
    while start and said[start - 1] in _OF_AN_OPINION:
        start -= 1
    article = [each for each in said[start:place] if each in word_lists.ARTICLES][-1:]
    negation = _negation(clause, place, start) if start or not article else None
    if negation and (word not in word_lists.ANTONYMS or random.random() < 0.4):
        phrase = [negation, *(_article(each, word) for each in article), word]
    elif word in word_lists.ANTONYMS:
        antonym = random.choice(word_lists.ANTONYMS[word])
        start = place - 1 if place and said[place - 1] in ("a", "an") else place
        phrase = [*(_article(each, antonym) for each in said[start:place]), antonym]
    else:
        raise Unsure("the opinion has no plain opposite")
    return _cased(text, tokens[start].start, tokens[place].end, " ".join(phrase))


def _negation(clause: Clause, place: int, start: int) -> str | None:
    """Return the words that turn praise into blame when put at `start`, if there are any.

    Blame is never negated: "not rude" is no praise.
    """
    word, before = clause.words[place], clause.words[start - 1] if start else None
    if word in _NEVER_NEGATED or word_lists.valences()[word] < 0:
        return None
    if place - 1 in clause.opinions or place + 1 in clause.opinions:
        return None  # "not good cheap tea" is unclear
    if word in word_lists.VERBS_OF_LIKING:
        if word in ("likes", "liked"):
            return None
        return "not" if before == "would" else "do not" if before in (None, "i", "we") else None
    # Not every word before an aspect describes it, as in "thankfully the soup came".
    opens = before is None and (word in word_lists.ANTONYMS or not clause.has_aspect)
    is_verb = word in ("loves", "loved", "enjoys", "enjoyed")
    return "not" if (opens or before in word_lists.BE) and not is_verb else None


def _article(article: str, word: str) -> str:
    if article == "the":
        return article
    return "an" if word[0] in "aeiou" and not word.startswith("use") else "a"


def _cased(text: str, start: int, end: int, new: str) -> Edit:
    old = text[start:end]
    return Edit(
        start, end, new.upper() if old.isupper() else new.capitalize() if old[0].isupper() else new
    )
