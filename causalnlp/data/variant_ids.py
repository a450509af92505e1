"""How ARTS (Xing et al. 2020) writes a row's group and variant into its id."""

# The test set calls AddDiff 3, and the authors' prediction files call it 4.
_VARIANTS = {"1": "revtgt", "2": "revnon", "3": "adddiff", "4": "adddiff"}


def split_id(row_id: str) -> tuple[str, str]:
    """Return the group and the variant that a row's id names."""
    group, marker, number = row_id.rpartition("_adv")
    if marker and number in _VARIANTS:
        return group, _VARIANTS[number]
    return row_id, "original"
