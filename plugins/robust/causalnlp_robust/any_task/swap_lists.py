"""The shipped lists of English words that can stand for each other."""


def _lists(*lines: str) -> list[list[str]]:
    return [line.split() for line in lines]


# Women's and men's names are apart, so that pronouns still agree.
NAMES = _lists(
    """Aaliyah Aisha Alice Amanda Amina Amy Ana Angela Anna Anne Barbara Betty Carmen Catherine
    Claire Deborah Diana Ebony Elena Elizabeth Emily Emma Fatima Gabriela Hannah Helen Imani Jane
    Jennifer Jessica Julia Julie Karen Kate Keisha Lakshmi Latoya Laura Leila Linda Lisa Lucy
    Margaret Maria Mary Mei Melissa Michelle Nancy Natasha Ngozi Nicole Olga Olivia Patricia Priya
    Rachel Rebecca Sandra Sarah Sophie Stephanie Susan Yuki Zainab""",
    """Adam Ahmed Alejandro Amir Andrew Anthony Arjun Brian Carlos Charles Daniel Darnell David
    DeShawn Dmitri Edward Emeka Eric George Greg Hassan Henry Hiroshi Ibrahim Ivan Jamal James Jason
    Jeff Jim Joe John Joseph Juan Kevin Kwame Luis Malik Matthew Michael Miguel Mike Mustafa Omar
    Paul Peter Rahul Raj Richard Robert Ryan Scott Steve Steven Thomas Tom Tyrone Wei William""",
)

IDENTITIES = _lists(
    "Christian Muslim Jewish Hindu Buddhist Sikh Catholic atheist",
    "Christians Muslims Jews Hindus Buddhists Sikhs Catholics atheists",
    "Christianity Islam Judaism Hinduism Buddhism Sikhism Catholicism atheism",
    """American Mexican Brazilian Canadian British Irish French German Italian Russian Turkish
    Iranian Israeli Egyptian Nigerian Kenyan Indian Pakistani Chinese Japanese Korean Vietnamese""",
    """Americans Mexicans Brazilians Canadians Germans Italians Russians Turks Iranians Israelis
    Egyptians Nigerians Kenyans Indians Pakistanis Koreans""",
    "Asians Africans Europeans Arabs Latinos Hispanics",
    "gays lesbians bisexuals heterosexuals homosexuals",
)
# These also describe things, as in "a black dog", and are swapped only where they describe people.
OF_PEOPLE = _lists(
    "black white Asian African European Arab Latino Hispanic",
    "gay straight bisexual queer transgender heterosexual homosexual",
)
(PEOPLE,) = _lists(
    """person people man men woman women boy boys girl girls guy guys lady ladies kid kids child
    children folks family families couple couples friend friends community male males female
    females student students""",
)
(SAID_OF_A_PERSON,) = _lists("am i'm he's she's you're we're")

# Each man's word is followed by its woman's word. "his" and "her" have rules of their own.
(_GENDERED,) = _lists(
    """he she he's she's he'd she'd he'll she'll himself herself man woman men women boy girl
    boys girls male female males females gentleman lady gentlemen ladies guy gal guys gals
    father mother fathers mothers dad mom son daughter sons daughters brother sister brothers
    sisters husband wife husbands wives boyfriend girlfriend uncle aunt nephew niece grandfather
    grandmother grandpa grandma grandson granddaughter groom bride actor actress waiter waitress
    mr ms""",
)
OTHER_GENDER = {
    **dict(zip(_GENDERED[::2], _GENDERED[1::2], strict=True)),
    **dict(zip(_GENDERED[1::2], _GENDERED[::2], strict=True)),
    **{"him": "her", "his": "her", "her": "his", "hers": "his", "mrs": "mr", "mum": "dad"},
}

# Before one of these, a word such as "her" or "Muslim" does not describe the next word.
(FUNCTION_WORDS,) = _lists(
    """a an the and or but so as if that who when because to of in on at by for from with about
    into up down out off over back away again too is was are were has had this some any""",
)
