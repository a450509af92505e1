"""The reasons for which a result is in doubt. Programs may rely on the codes."""

ASPECT_NOT_IN_TEXT = "aspect_not_in_text"
TEXT_CUT = "text_cut"
OTHER_LANGUAGE = "other_language"

MESSAGES = {
    ASPECT_NOT_IN_TEXT: "An aspect is not in the text, so its prediction may be about another one.",
    TEXT_CUT: "The text is longer than the model's limit, and only a part of it was read.",
    OTHER_LANGUAGE: "The text does not look English, and this model reads English only.",
}
