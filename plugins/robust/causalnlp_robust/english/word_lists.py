"""The English that the rewrites know."""

import re
from functools import cache
from importlib.resources import files

from causalnlp.toolkit import noun_key


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# Any word on one side of the bar can stand for any on the other. Praise is on the left.
_OPPOSITES = """
good great excellent wonderful fantastic superb terrific fine decent awesome amazing outstanding \
fabulous perfect exceptional incredible phenomenal stellar spectacular brilliant divine top-notch \
impeccable flawless | bad terrible awful poor horrible lousy dreadful mediocre disappointing \
abysmal atrocious horrendous crappy subpar inferior
best finest greatest | worst
nice pleasant lovely enjoyable delightful | nasty unpleasant annoying horrid miserable
delicious tasty yummy flavorful scrumptious delectable savory | bland tasteless disgusting \
inedible flavorless gross unappetizing
fresh | stale rotten
tender juicy moist | tough dry overcooked rubbery chewy
crisp crispy | soggy greasy oily
friendly polite courteous gracious welcoming | rude unfriendly hostile arrogant snobby obnoxious
attentive helpful accommodating | inattentive unhelpful neglectful indifferent
knowledgeable professional competent | clueless unprofessional incompetent
fast quick speedy prompt snappy responsive efficient | slow sluggish unresponsive inefficient
fastest | slowest
easy simple intuitive user-friendly | difficult confusing complicated frustrating
reasonable affordable inexpensive fair | unreasonable expensive overpriced pricey outrageous
beautiful gorgeous attractive sleek elegant stylish cute stunning charming | ugly \
hideous unattractive drab tacky shabby
comfortable cozy comfy relaxing relaxed romantic | uncomfortable cramped stressful
clean spotless | dirty filthy
quiet silent | noisy
bright vivid | dim dull
clear sharp | blurry fuzzy
sturdy durable solid | flimsy fragile
reliable stable consistent dependable | unreliable unstable inconsistent buggy faulty defective
useful handy convenient | useless inconvenient worthless
powerful | weak underpowered
interesting creative inventive exciting innovative imaginative impressive | boring uninspired \
unimaginative unimpressive
generous ample | skimpy meager stingy
extensive varied | limited
authentic | inauthentic
lightweight portable | bulky clunky
happy pleased satisfied impressed delighted thrilled | unhappy disappointed dissatisfied annoyed
well perfectly beautifully flawlessly wonderfully nicely smoothly | badly poorly terribly horribly
quickly promptly | slowly
love like enjoy adore | hate dislike
loves likes enjoys | hates dislikes
loved liked enjoyed | hated disliked
"""
# Opposites of which either may be the praise: a large screen, a large bill.
_SCALES = """
big large huge | small tiny
long | short
high | low
light | heavy
hot warm | cold
"""


def _sides(table: str) -> list[tuple[list[str], list[str]]]:
    lines = (line.partition("|") for line in table.strip().splitlines())
    return [(left.split(), right.split()) for left, _, right in lines]


MILD = _set("fine decent fair simple mediocre indifferent savory chewy oily dry")
"""These are often neutral, so they get an antonym, and are never put in or negated."""
ANTONYMS = {
    word: [other for other in others if other not in MILD]
    for left, right in _sides(_OPPOSITES) + _sides(_SCALES)
    for words, others in ((left, right), (right, left))
    for word in words
}
SCALES = frozenset(word for left, right in _sides(_SCALES) for word in left + right)

EXTREME = _set("""excellent wonderful fantastic superb terrific awesome amazing outstanding fabulous
    perfect exceptional incredible phenomenal stellar spectacular brilliant divine top-notch
    impeccable flawless best finest greatest fastest scrumptious delectable gorgeous stunning
    spotless thrilled delighted perfectly flawlessly love adore""")
"""These are never negated, since "not perfect" is no complaint."""

BE = _set("is are was were am be been it's that's they're i'm isn't aren't wasn't weren't")
LINKING = BE | _set("""look looks looked feel feels felt taste tastes tasted seem seems seemed
    sound sounds sounded work works worked run runs ran perform performs remains""")
VERBS = LINKING | _set("""have has had do does did don't doesn't didn't will would can could
    come comes came get gets got make makes made take takes took""")
SUBJECTS = _set("i we you he she there i've i'd i'll we've you'll there's")
BACK_REFERENCES = _set("it it's its they they're them which")
PREPOSITIONS = _set("for to in on at of from with by about after during inside around")
ARTICLES = _set("a an the")
DETERMINERS = ARTICLES | _set("my our their its his her your this these those all")
DEGREES = _set("""very really so extremely quite pretty super incredibly absolutely truly simply
    just always also still rather fairly somewhat consistently totally amazingly surprisingly both
    especially particularly highly definitely generally usually equally exceptionally that
    honestly clearly seriously""")
NEGATORS = _set("not never no nothing none nor neither without hardly barely cannot dont didnt")
POSITIVE_FORMS = {"not": "", "never": "always"} | {
    f"{verb}n't": verb for verb in _set("is are was were do does did would")
}
BREAKS = _set(""", ; : . ! ? ( ) - – — and but although though however yet while whereas because
    except""")  # noqa: RUF001
HEDGES = _set("""if unless wish should could can't couldn't might expect expected expecting hope
    hoping supposed than enough only or as ever any either whether more less most too despite
    thought said used better worse try""")
"""In a clause with one of these, flipping a word may not flip what is meant."""
VERBS_OF_LIKING = _set("like likes liked love enjoy adore recommend")

# In the lexicon, yet in reviews these mostly name things or grade other words.
_NO_OPINION = DEGREES | _set("""support friend friends value special kind sure fan top yes save play
    care free party share please certainly ok okay help want no hand credit security number block
    xp ready giving thank lucky true huge easily dish alone pay cut fire crushed shake sweet""")


def words_of(text: str) -> list[str]:
    """Return a text's words, in lower case."""
    return re.findall(r"\w+", text.lower())


def head(aspect: str) -> str:
    """Return the `noun_key` of an aspect's last word."""
    return noun_key((words_of(aspect) or [aspect])[-1])


@cache
def valences() -> dict[str, int]:
    """Return 1 for each word of praise and -1 for each of blame, from VADER and our opposites."""
    lexicon = files("vaderSentiment").joinpath("vader_lexicon.txt").read_text("utf-8")
    entries = (line.split("\t") for line in lexicon.splitlines())
    known = {
        word: 1 if float(score) > 0 else -1
        for word, score, *_ in entries
        if word.isalpha() and abs(float(score)) >= 1.2 and word not in _NO_OPINION | HEDGES
    }
    for praise, blame in _sides(_OPPOSITES):
        known |= dict.fromkeys(praise, 1) | dict.fromkeys(blame, -1)
    return known
