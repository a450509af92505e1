"""The templates. Every value that goes into one is escaped."""

from causalnlp.output.html import templates_of

TEMPLATES = templates_of("causalnlp.reporting")
TEMPLATES.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
