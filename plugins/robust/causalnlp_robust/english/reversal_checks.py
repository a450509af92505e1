"""Making sure that nothing outside the reversed words still holds the old opinion."""

from collections.abc import Collection, Sequence
from itertools import groupby, pairwise

from causalnlp import Example, Unsure
from causalnlp.toolkit import noun_key
from causalnlp_robust.english import opinion_words, word_lists
from causalnlp_robust.english.category_labels import Categories
from causalnlp_robust.english.clauses import Clause, ends_list, goes_on
from causalnlp_robust.english.product_names import Wholes
from causalnlp_robust.english.text_edits import Edit
from causalnlp_robust.english.word_lists import head, words_of

_POINTING = word_lists.BACK_REFERENCES | {"this", "these"}
_GRAMMAR = _POINTING.union(
    word_lists.DETERMINERS,
    word_lists.SUBJECTS,
    word_lists.VERBS,
    word_lists.DEGREES,
    word_lists.NEGATORS,
)
# A long sentence tends to argue its point, and more so in a longer review.
_MOST_WORDS, _MOST_WORDS_AMONG_OTHERS = 24, 14
_CONTRASTS = frozenset(("but", "although", "though", "however", "yet", "whereas", "except"))


class ReversalChecks:
    """Checks a reversal against the rest of its review, with what all the data tells of aspects.

    In its methods, `flipped` holds the positions of the clauses whose opinions are reversed.
    """

    def __init__(self, examples: Sequence[Example], categories: Categories | None) -> None:
        self._categories = categories
        self._wholes = Wholes(() if categories else examples)

    def check_target(self, example: Example, clauses: Sequence[Clause], flipped: range) -> None:
        """Raise `Unsure` if the target's own sentence may keep some of the old opinion."""
        assert example.span is not None
        opinion_words.check_decisive(
            clauses[opinion_words.clause_of(clauses, example.span)], example.span
        )
        own = [
            n for sentence in _sentences(clauses) if _overlap(sentence, flipped) for n in sentence
        ]
        most_words = _MOST_WORDS_AMONG_OTHERS if len(own) < len(clauses) else _MOST_WORDS
        clauses = [clauses[number] for number in own]
        flipped = range(flipped.start - own[0], flipped.stop - own[0])
        if _is_part_of_list(clauses, flipped):
            raise Unsure("only part of a list of opinions is understood")
        rest = [*clauses[: flipped.start], *clauses[flipped.stop :]]
        more = _argues(clauses[flipped.start : flipped.stop + 1])
        if self._categories:
            more |= any(self._may_imply(example, clauses[n], clauses[n].opinions) for n in flipped)
            more |= any(self._may_imply(example, c) for c in rest if not c.has_aspect)
        else:
            more |= _gives_grounds(clauses[flipped.stop :])
            more |= sum(len(clause.tokens) for clause in clauses) > most_words
            more |= self._is_whole(example, clauses) and not all(map(_is_about_another, rest))
        if more or _times_named(example, clauses) > 1:
            raise Unsure("more is said of the aspect than is understood")

    def cuts(
        self, example: Example, clauses: Sequence[Clause], flipped: range, polarity: int
    ) -> list[Edit]:
        """Return the edits that take out the other sentences that may speak of the target."""
        whole = self._is_whole(example, clauses) or not self._wholes.is_part(_aspect(example))

        def may_speak(sentence: range) -> bool:
            said, is_next = clauses[sentence.start : sentence.stop], sentence.start == last_stop
            if _overlap(sentence, flipped):
                return False
            if _times_named(example, said):
                return True
            if self._categories:
                if is_next and goes_on(clauses[last_stop - 1], said[0]):
                    return True
                return any(self._may_imply(example, c) for c in said if not c.has_aspect)
            # What follows an opinion often gives its grounds, and at length after a complaint.
            grounds = (is_next or polarity < 0) and sentence.start >= last_stop
            on_others = any(clause.has_aspect for clause in said) and not any(map(_points, said))
            return whole or grounds or not on_others

        sentences = _sentences(clauses)
        last_stop = next(sentence.stop for sentence in sentences if sentence.stop >= flipped.stop)
        text, edits = example.fields["text"], []
        for cut, group in groupby(sentences, may_speak):
            if cut:
                run = list(group)
                start = _start(clauses[run[0].start]) if run[0].start else 0
                if run[-1].stop < len(clauses):
                    edits.append(Edit(start, _start(clauses[run[-1].stop]), ""))
                else:
                    edits.append(Edit(len(text[:start].rstrip()), len(text), ""))
        return edits

    def check_other(self, example: Example, clauses: Sequence[Clause], flipped: range) -> None:
        """Raise `Unsure` if reversing another aspect's opinion may change that on the target."""
        assert example.span is not None
        if self._is_whole(example, clauses):
            raise Unsure("all that is said bears on the reviewed thing itself")
        if _times_named(example, clauses[flipped.start : flipped.stop]):
            raise Unsure("another aspect may be the same thing")
        home = opinion_words.clause_of(clauses, example.span)
        # As in "good tea, fast and nice staff".
        if home == flipped.stop and ends_list(clauses[home - 1], clauses[home]):
            raise Unsure("the aspect may share another's opinion")
        between = range(min(home, flipped.start) + 1, max(home, flipped.start) + 1)
        if not clauses[home].opinions and not any(clauses[n].starts_sentence for n in between):
            raise Unsure("the aspect may share another's opinion")  # "..., as was the service"

    def _is_whole(self, example: Example, clauses: Sequence[Clause]) -> bool:
        """Return whether the aspect is the reviewed thing, as in "this is a good cable"."""
        assert example.span is not None
        home = clauses[opinion_words.clause_of(clauses, example.span)]
        before = home.words[: home.places(example.span)[0]]
        equated = not _POINTING.isdisjoint(before) and not word_lists.BE.isdisjoint(before)
        pointed = equated or before[-1:] in (["this"], ["these"])
        return not self._categories and (pointed or _aspect(example) in self._wholes)

    def _may_imply(self, example: Example, clause: Clause, but: Collection[int] = ()) -> bool:
        """Return whether a clause has a word that only texts about the example's category use.

        The words at the positions in `but` do not count.
        """
        assert self._categories is not None
        left_out = set(but)
        said = (w for n, w in enumerate(clause.words) if n not in left_out and w not in _GRAMMAR)
        unrelated = self._categories.unrelated_words(_aspect(example))
        return not unrelated.issuperset(words_of(" ".join(said)))


def _aspect(example: Example) -> str:
    return example.fields["aspect"]


def _sentences(clauses: Sequence[Clause]) -> list[range]:
    """Return the positions of each sentence's clauses."""
    starts = [n for n, clause in enumerate(clauses) if n == 0 or clause.starts_sentence]
    return [range(start, stop) for start, stop in pairwise([*starts, len(clauses)])]


def _overlap(first: range, second: range) -> bool:
    return first.start < second.stop and second.start < first.stop


def _start(clause: Clause) -> int:
    """Return the character at which the sentence that a clause opens begins."""
    start = clause.tokens[0].start
    for token in reversed(clause.opener):
        if token.word in ".!?;)":
            break
        start = token.start
    return start


def _points(clause: Clause) -> bool:
    return not _POINTING.isdisjoint(clause.words)


def _is_about_another(clause: Clause) -> bool:
    return clause.has_aspect and not _points(clause)


def _is_part_of_list(clauses: Sequence[Clause], part: range) -> bool:
    """Return whether the opinions in some clauses of a sentence go on before or after them."""
    first, last = clauses[part.start], clauses[part.stop - 1]
    if part.stop < len(clauses) and goes_on(last, clauses[part.stop]):
        return True
    return part.start > 0 and ends_list(clauses[part.start - 1], first)


def _argues(clauses: Sequence[Clause]) -> bool:
    """Return whether one of the clauses is a reason, which a reversal would turn into nonsense."""
    return any(token.word == "because" for clause in clauses for token in clause.opener)


def _gives_grounds(following: Sequence[Clause]) -> bool:
    """Return whether a sentence goes on as "Good value, much cheaper than in a shop" does."""
    for clause in following:
        opener = {token.word for token in clause.opener}
        if opener & _CONTRASTS:
            return False
        if opener & {"(", "-", ":"} or not _is_about_another(clause):
            return True
    return False


def _times_named(example: Example, clauses: Sequence[Clause]) -> int:
    """Count the uses of the aspect's last word, in the singular or the plural."""
    said = words_of(" ".join(token.word for clause in clauses for token in clause.tokens))
    return list(map(noun_key, said)).count(head(_aspect(example)))
