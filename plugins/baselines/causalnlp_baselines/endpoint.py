"""A model behind an OpenAI-compatible chat endpoint.

The address and the key come from the environment alone. So no run folder holds the key, and no
recipe or saved model can send it elsewhere. There is no default address.
"""

import hashlib
import json
import logging
import os
import re
import sqlite3
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import pooch
import torch
from pydantic import NonNegativeInt, PositiveFloat, PositiveInt
from torch import Tensor

from causalnlp import UserError, needing_extra
from causalnlp_baselines.prompting import Prompted, PromptOptions

log = logging.getLogger("causalnlp.baselines")

_FILTER_CODES = ("content_filter", "content_policy_violation", "invalid_prompt")


def named_label(reply: str, labels: Sequence[str]) -> int | None:
    """Return the index of the label that a reply names, or None unless it names exactly one.

    A label must appear as whole words, in any letter case.
    """
    reply = reply.rpartition("</think>")[2].partition("<think>")[0]  # reasoning is not the answer
    places = {label.casefold(): place for place, label in enumerate(labels)}
    names = "|".join(map(re.escape, sorted(places, key=len, reverse=True)))
    found = set(re.findall(rf"(?<![^\W_])(?<!-)(?:{names})(?![^\W_])", reply.casefold()))
    return places[found.pop()] if len(found) == 1 else None


class Endpoint(Prompted):
    """Prompts OPENAI_BASE_URL with OPENAI_API_KEY. A reply must name one label to be an answer."""

    class Options(PromptOptions):
        retries: NonNegativeInt = 5
        """How many times a failed request is tried again."""
        timeout: PositiveFloat = 120.0
        """How many seconds to wait for one request."""
        parallel: PositiveInt = 4
        """How many requests to send at once."""

    def __init__(self, options: Options, fields: Sequence[str], folder: Path | None = None) -> None:
        super().__init__(options, fields, folder)
        self._key = os.environ.get("OPENAI_API_KEY", "").strip()
        self._takes_temperature = True
        if folder is None:  # a saved model opens without an address, and needs one to predict
            self._client = self._new_client()

    @cached_property
    def _client(self) -> Any:
        return self._new_client()

    def _new_client(self) -> Any:
        with needing_extra("openai"):
            import openai
        address = os.environ.get("OPENAI_BASE_URL", "").strip()
        if not re.match(r"https?://[^/\s]", address, re.IGNORECASE):
            raise UserError(
                "set OPENAI_BASE_URL to the service that may read your rows, such as "
                "http://localhost:8000/v1, or https://api.openai.com/v1 for OpenAI."
            )
        return openai.OpenAI(
            base_url=address,
            api_key=self._key or "none",
            max_retries=self.options.retries,
            timeout=self.options.timeout,
        )

    def answer(self, prompts: Sequence[str]) -> Tensor:
        """Return logits of 1 for the named label and 0 for the others, for calibration to scale.

        A prompt whose reply names no single label gets minus infinity for every label.
        """
        logits = torch.full((len(prompts), len(self.labels)), -torch.inf)
        replies = self._replies(prompts)
        if refused := replies.count(None):
            log.warning("prompts that a content filter refused, counted as no answer: %d.", refused)
        for row, reply in enumerate(replies):
            if reply and (place := named_label(reply, self.labels)) is not None:
                logits[row] = torch.arange(len(self.labels)) == place
        return logits

    def _replies(self, prompts: Sequence[str]) -> list[str | None]:
        pool = ThreadPoolExecutor(self.options.parallel)
        try:
            return list(pool.map(self._reply, prompts))
        finally:
            pool.shutdown(cancel_futures=True)

    def _reply(self, prompt: str) -> str | None:
        """Return the reply to a prompt, from the cache if it is there.

        Each reply is cached as it arrives, so that a run that fails pays for none twice. An empty
        one is not cached, and is asked for again next time.
        """
        instruction = f"Reply to the last question with only one of: {', '.join(self.labels)}."
        request = {
            "model": self.options.model,
            "messages": [{"role": "user", "content": f"{instruction}\n\n{prompt}"}],
            "temperature": 0,
        }
        key = hashlib.sha256(json.dumps([str(self._client.base_url), request]).encode()).hexdigest()
        with _cache() as cache:
            cached = cache.execute("SELECT reply FROM replies WHERE key = ?", [key]).fetchone()
        if cached and cached[0].strip():
            return cached[0]
        reply = self._ask(request)
        if reply and reply.strip():
            with _cache() as cache:
                cache.execute("INSERT OR REPLACE INTO replies VALUES (?, ?)", [key, reply])
        return reply

    def _ask(self, request: dict[str, Any]) -> str | None:
        """Return the reply, or None if a content filter refuses the prompt."""
        from openai import BadRequestError, OpenAIError

        host = self._client.base_url.host
        if not self._takes_temperature:
            request = {key: value for key, value in request.items() if key != "temperature"}
        try:
            completion = self._client.chat.completions.create(**request)
            return _text_of(completion.choices[0].message.content)
        except OpenAIError as error:
            if isinstance(error, BadRequestError):
                if error.code in _FILTER_CODES:
                    return None
                if "temperature" in request and "temperature" in str(error).lower():
                    self._takes_temperature = False  # as reasoning models take none
                    return self._ask(request)
            reason = str(error).replace(self._key, "...") if self._key else str(error)
            raise UserError(f"{host} gave no reply: {' '.join(reason.split())[:300]}") from None
        except (AttributeError, LookupError, TypeError, ValueError):
            raise UserError(f"{host} gave no chat completion. Check OPENAI_BASE_URL.") from None


def _text_of(content: Any) -> str:
    """Return a reply's text. Of a list of parts, any reasoning, refusal or image is left out."""
    if content is None or isinstance(content, str):
        return content or ""
    parts = content if isinstance(content, list) else [content]
    return "".join(
        part if isinstance(part, str) else part["text"]
        for part in parts
        if isinstance(part, str) or part.get("type", "text") in ("text", "output_text")
    )


@contextmanager
def _cache() -> Iterator[sqlite3.Connection]:
    folder = Path(os.environ.get("CAUSALNLP_DATA") or pooch.os_cache("causalnlp")).expanduser()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(folder / "replies.sqlite", timeout=60)) as cache, cache:
            cache.execute("CREATE TABLE IF NOT EXISTS replies (key TEXT PRIMARY KEY, reply TEXT)")
            yield cache
    except (OSError, sqlite3.Error) as error:
        raise UserError(f"cannot keep replies in {folder / 'replies.sqlite'}: {error}") from None
