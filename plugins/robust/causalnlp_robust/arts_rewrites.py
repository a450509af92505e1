"""The three rewrites of ARTS (Xing et al. 2020), for data without annotated opinion words."""

from collections.abc import Sequence
from random import Random

from causalnlp import Example, Perturbation, Unsure
from causalnlp_robust.english.category_labels import find_categories
from causalnlp_robust.english.donors import Donors
from causalnlp_robust.english.joining import join
from causalnlp_robust.english.reversed_rows import Reverser
from causalnlp_robust.label_roles import Absence, Opposites


class _Reversing(Perturbation):
    task = "aspect_sentiment"

    class Options(Absence, Opposites):
        """Which labels mean praise, blame and "not mentioned"."""

    def __init__(self, options: Options, examples: Sequence[Example]) -> None:
        super().__init__(options, examples)
        labels = _labels(examples)
        polarities, absent = options.among(labels), options.absent_among(labels)
        self.reverser = Reverser(examples, polarities, absent)


class RevTgt(_Reversing):
    """Reverses the opinion on the target, and the label with it."""

    def rewrite(self, example: Example, random: Random) -> Example:
        return self.reverser.target(example, random)


class RevNon(_Reversing):
    """Reverses the opinions on other aspects that agree with the target's."""

    def rewrite(self, example: Example, random: Random) -> Example:
        return self.reverser.others(example, random, only_agreeing=True)


class AddDiff(Perturbation):
    """Appends one or two short sentences in which another aspect has another label."""

    task = "aspect_sentiment"
    Options = Absence

    def __init__(self, options: Absence, examples: Sequence[Example]) -> None:
        super().__init__(options, examples)
        categories = find_categories(examples, options.absent_among(_labels(examples)))
        self.donors = Donors(examples, max_words=14, cut=True, categories=categories)

    def rewrite(self, example: Example, random: Random) -> Example:
        labels = [label for label in self.donors.labels if label != example.label]
        longer = example
        for _ in range(random.randint(1, 2)):
            if donor := self.donors.draw(longer, labels, random):
                longer = join(longer, donor, random, before=False)
        if longer is example:
            raise Unsure("no short sentence has another aspect and another label")
        return longer


def _labels(examples: Sequence[Example]) -> list[str]:
    return sorted({str(example.label) for example in examples})
