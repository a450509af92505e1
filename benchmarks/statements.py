"""Score how models read reviews by theme: `python -m benchmarks.statements [MODEL]...`.

It uses the dev sets, unless `--test` is given. Choose on dev, and score on test once.
"""

import logging
import re
import time
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from random import Random
from statistics import fmean
from typing import Any

import causalnlp
from benchmarks import records, theme_sets
from benchmarks.reviews import effects, finding_scores
from benchmarks.theme_sets import LANGUAGES, THEMES, Labelled, Said, theme_scores
from causalnlp.output import markdown
from causalnlp_absa.datasets.cebab import Cebab
from causalnlp_reviews.statements.datasets import amazon_reviews, unsplit

Themes = Mapping[str, Sequence[str]]
Reader = Callable[[Sequence[str], Themes], list[Said]]

ZERO_SHOT = "facebook/bart-large-mnli"
_SHIPPED = ["reviews_en_terms", "reviews_en", "reviews_en_base", "reviews_multi"]
_SAMPLE, _LONG_WORDS = 200, 100
_HYPOTHESES = {
    "positive": "The customer praises the {}.",
    "negative": "The customer complains about the {}.",
}


def read(model: str, texts: Sequence[str], themes: Themes) -> list[Said]:
    """Return the themes that `analyse` finds praised or complained about in each text."""
    rows = [{"text": text} for text in texts]
    findings = causalnlp.analyse(
        rows, themes=themes, model=model, keep_repeats=True, cache=False, progress=False
    )
    found: list[Said] = [set() for _ in texts]
    for each in findings.mentions():
        if each["theme"] in themes and each["prediction"] in _HYPOTHESES:
            found[each["row"] - 1].add((each["theme"], each["prediction"]))
    return found


def read_zero_shot(texts: Sequence[str], themes: Themes) -> list[Said]:
    """Return the same by an NLI model, which is asked about each theme and feeling."""
    from transformers import pipeline

    asked = {
        form.format(name): (name, kind) for name in themes for kind, form in _HYPOTHESES.items()
    }
    classify = pipeline("zero-shot-classification", ZERO_SHOT, batch_size=len(asked))
    answers = classify(list(texts), list(asked), hypothesis_template="{}", multi_label=True)
    return [
        {
            asked[label]
            for label, score in zip(own["labels"], own["scores"], strict=True)
            if score > 0.5
        }
        for own in answers
    ]


def scores_of(model: str, split: str) -> dict[str, Any]:
    """Return all of a model's scores. One that is not for English alone gets other languages."""
    sets = _sets(split)
    if causalnlp.load(model).language is None:
        sets |= {name: theme_sets.semeval(split, code) for code, name in LANGUAGES.items()}
    themes = {
        title: _timed(partial(read, model), reviews, THEMES.get(title, THEMES["SemEval-2016"]))
        for title, reviews in sets.items()
    }
    edited = Cebab().reviews(split)
    found = read(model, [each["description"] for each in edited], THEMES["CEBaB"])
    return {
        "themes": themes,
        "edits": theme_sets.edit_scores(edited, found),
        "effects": effects(model, split, THEMES["CEBaB"]),
        "finding": finding_scores(model, split),
        "long": long_reviews(model),
    }


def long_reviews(model: str) -> dict[str, int]:
    """Count the sentences of long reviews in which an opinion is found: whole, and one by one."""
    reviews = map(unsplit, amazon_reviews("home").values())
    texts = [text for text in reviews if len(text.split()) >= _LONG_WORDS][-_SAMPLE:]
    sentences = [[s.span() for s in re.finditer(r"\S.*?(?:[.!?]+(?= )|$)", t)] for t in texts]
    classifier = causalnlp.load(model)

    def places(some: list[str]) -> list[list[tuple[int, int]]]:
        return [
            [
                (each.start, each.end)
                for each in (*reading.mentions, *reading.statements)
                if each.start is not None and each.end and each.prediction in _HYPOTHESES
            ]
            for reading in classifier.read(some)
        ]

    whole = sum(
        any(first < end and last > start for first, last in found)
        for own, found in zip(sentences, places(texts), strict=True)
        for start, end in own
    )
    apart = [
        text[start:end] for text, own in zip(texts, sentences, strict=True) for start, end in own
    ]
    return {"reviews": len(texts), "whole": whole, "apart": sum(map(bool, places(apart)))}


def against_zero_shot(model: str, split: str) -> dict[str, Any]:
    """Score a model and the NLI classifier on one sample, which has half of each of two sets."""
    sets = {
        title: Random(0).sample(_sets(split)[title], _SAMPLE // 2) for title in ("CEBaB", "FABSA")
    }
    readers: dict[str, Reader] = {Path(model).name: partial(read, model), ZERO_SHOT: read_zero_shot}
    return {
        name: {title: _timed(reader, reviews, THEMES[title]) for title, reviews in sets.items()}
        for name, reader in readers.items()
    }


def _sets(split: str) -> dict[str, list[Labelled]]:
    return {
        "CEBaB": theme_sets.cebab(theme_sets.cebab_reviews(split)),
        "FABSA": theme_sets.fabsa(split),
        "SemEval-2016": theme_sets.semeval(split),
    }


def _timed(reader: Reader, reviews: list[Labelled], themes: Themes) -> dict[str, float]:
    """Return the scores, with the processor's seconds for loading the model and reading."""
    start = time.process_time()
    found = reader([review.text for review in reviews], themes)
    taken = {"reviews": len(reviews), "seconds": time.process_time() - start}
    return theme_scores(reviews, found) | taken


def table(record: records.Record) -> str:
    """Return Markdown with a column for each model."""
    columns = {name: _cells(own) for name, own in record["models"].items()}
    titles = dict.fromkeys(title for own in columns.values() for title in own)
    lines = [[title, *(own.get(title, "") for own in columns.values())] for title in titles]
    return markdown.table([[f"On {record['split']} sets", *columns], *lines])


def _cells(scores: Mapping[str, Any]) -> dict[str, str]:
    themes, edits, long = scores["themes"], scores["edits"], scores["long"]
    true, found = scores["effects"]["edited"], scores["effects"]["adjusted"]
    error = fmean(abs(value - true[name]) for name, value in found.items())
    return {
        **{f"Theme F1, {title}": f"{own['f1']:.1f}" for title, own in themes.items()},
        "FABSA's complaints that are found": f"{themes['FABSA']['complaints']:.1f}",
        "CEBaB's themes that get an effect": f"{len(found)} of {len(true)}",
        "Their mean error, in stars": f"{error:.2f}",
        "Edited pairs: the edited theme follows the edit": f"{edits['follows']:.1f}",
        "Edited pairs: the other themes stay": f"{edits['stays']:.1f}",
        **{
            f"pair_f1, {title}": f"{own['pair_f1']:.1f}" for title, own in scores["finding"].items()
        },
        "Sentences with an opinion, in long reviews read whole": f"{long['whole']:,}",
        "The same, read sentence by sentence": f"{long['apart']:,}",
        "Processor seconds to analyse FABSA": f"{themes['FABSA']['seconds']:.0f}",
    }


def zero_shot_table(record: records.Record) -> str:
    """Return Markdown: each reader's theme F1 on the sample, and its speed."""
    titles = list(next(iter(record["readers"].values())))
    lines = [
        [f"On {record['split']} sets", *(f"Theme F1, {t}" for t in titles), "Processor seconds"]
    ]
    for name, own in record["readers"].items():
        seconds = sum(each["seconds"] for each in own.values())
        lines.append([name, *(f"{own[title]['f1']:.1f}" for title in titles), f"{seconds:.0f}"])
    return markdown.table(lines)


def main() -> None:
    parser = records.argument_parser(__doc__)
    parser.add_argument("models", nargs="*", default=_SHIPPED)
    parser.add_argument("--test", action="store_true", help="score on the test sets")
    parser.add_argument("--zero-shot", action="store_true", help=f"reviews_en and {ZERO_SHOT}")
    arguments = parser.parse_args()
    split, saved = "test" if arguments.test else "dev", arguments.save
    logging.disable()
    if arguments.zero_shot:
        figures = {"split": split, "readers": against_zero_shot("reviews_en", split)}
        print(zero_shot_table(records.new_record(f"zero-shot-{split}", figures, saved=saved)))
        return
    figures = {
        "split": split,
        "models": {Path(m).name: scores_of(m, split) for m in arguments.models},
    }
    print(table(records.new_record(f"statements-{split}", figures, saved=saved)))


if __name__ == "__main__":
    main()
