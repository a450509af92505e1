"""A local instruction-tuned model, which scores each label's name as its answer."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from causalnlp import UserError, hub_commit, loading_model
from causalnlp_baselines.prompting import Prompted, PromptOptions

_SEQUENCES_AT_ONCE = {"cpu": 24, "cuda": 96}
_MOST_TOKENS = 4096  # for a model that states no limit, such as T5: attention grows as its square


class LanguageModel(Prompted):
    """Prompts a local T5-like or GPT-like model. A logit is a label name's log-probability."""

    class Options(PromptOptions):
        model: str = "google/flan-t5-base"
        """A name on the Hugging Face Hub, or a folder."""
        revision: str | None = None
        """A branch, tag or commit of a model on the Hub."""

    path_options = ("model",)
    network: Any
    tokenizer: Any

    def __init__(self, options: Options, fields: Sequence[str], folder: Path | None = None) -> None:
        import transformers
        from transformers.initialization import no_init_weights
        from transformers.models.auto.modeling_auto import MODEL_FOR_MASKED_LM_MAPPING_NAMES

        super().__init__(options, fields, folder)
        self._commit = None if folder else hub_commit(options.model, options.revision)
        self.revisions = {options.model: self._commit} if self._commit else {}
        with loading_model(str(folder or options.model), self._commit) as source:
            pinned: dict[str, Any] = {"revision": self._commit, "trust_remote_code": False}
            self.config = transformers.AutoConfig.from_pretrained(source, **pinned)
            self.tokenizer = transformers.AutoTokenizer.from_pretrained(source, **pinned)
        self._model_class: Any = transformers.AutoModelForSeq2SeqLM
        if not self.config.is_encoder_decoder:
            if self.config.model_type in MODEL_FOR_MASKED_LM_MAPPING_NAMES:
                raise UserError(f"'{options.model}' is an encoder, and cannot answer a prompt.")
            self._model_class = transformers.AutoModelForCausalLM
        if folder is not None:
            with no_init_weights():
                self.network = self._model_class.from_config(self.config, dtype=torch.float32)
            # Which weights a checkpoint shares does not follow from its configuration.
            for names in self.config.shared_weights:
                shared = torch.nn.Parameter(self.network.get_parameter(names[0]).detach())
                for owner, _, name in (each.rpartition(".") for each in names):
                    setattr(self.network.get_submodule(owner), name, shared)

    def load_pretrained(self) -> None:
        with loading_model(self.options.model, self._commit) as source:
            self.network, report = self._model_class.from_pretrained(
                source,
                revision=self._commit,
                dtype=torch.float32,
                use_kernels=False,
                output_loading_info=True,
            )
        if missing := sorted(report["missing_keys"]):
            raise UserError(
                f"'{self.options.model}' lacks {len(missing)} of its weights, such as {missing[0]}."
            )
        self.network.requires_grad_(False)

    def save(self, folder: Path) -> None:
        super().save(folder)
        names: dict[Tensor, list[str]] = {}
        for name, weight in self.network.named_parameters(remove_duplicate=False):
            names.setdefault(weight, []).append(name)
        self.config.shared_weights = [each for each in names.values() if len(each) > 1]
        self.config.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder, save_jinja_files=False)

    def answer(self, prompts: Sequence[str]) -> Tensor:
        self.network.eval()
        score = self._score_seq2seq if self.config.is_encoder_decoder else self._score_causal
        size = max(_SEQUENCES_AT_ONCE[self.network.device.type] // len(self.labels), 1)
        return torch.cat([score(prompts[n : n + size]) for n in range(0, len(prompts), size)])

    def _score_seq2seq(self, prompts: Sequence[str]) -> Tensor:
        """Score each label's name and end token with the decoder. Each prompt is encoded once."""
        ids, mask = self._padded([self._ids(prompt) for prompt in prompts])
        _check_length(ids, getattr(self.config, "max_position_embeddings", _MOST_TOKENS))
        names, real = self._padded([self._ids(label) for label in self.labels] * len(prompts))
        states = self.network.get_encoder()(input_ids=ids, attention_mask=mask).last_hidden_state
        logits = self.network(
            encoder_outputs=(states.repeat_interleave(len(self.labels), dim=0),),
            attention_mask=mask.repeat_interleave(len(self.labels), dim=0),
            decoder_input_ids=self.network.prepare_decoder_input_ids_from_labels(names),
            use_cache=False,
        ).logits
        return _log_probability(logits, names, real).view(len(prompts), -1)

    def _score_causal(self, prompts: Sequence[str]) -> Tensor:
        """Score each label's name as the continuation of the prompt."""
        space = "" if self.tokenizer.chat_template else " "
        names = [self._ids(space + label, add_special_tokens=False) for label in self.labels]
        pairs = [(start, name) for start in map(self._prompt_ids, prompts) for name in names]
        ids, mask = self._padded([start + name for start, name in pairs])
        _check_length(ids, getattr(self.config, "max_position_embeddings", _MOST_TOKENS))
        named, _ = self._padded([[0] * len(start) + [1] * len(name) for start, name in pairs])
        first = min(len(start) for start, _ in pairs)
        keep = ids.shape[1] - first + 1
        logits = self.network(ids, attention_mask=mask, logits_to_keep=keep, use_cache=False).logits
        scores = _log_probability(logits[:, -keep:-1], ids[:, first:], named[:, first:])
        return scores.view(len(prompts), -1)

    def _prompt_ids(self, prompt: str) -> list[int]:
        """Tokenise the prompt, as a user's turn if the model has a chat template."""
        if not self.tokenizer.chat_template:
            return self._ids(prompt)
        before, _, after = self.tokenizer.apply_chat_template(
            [{"role": "user", "content": "\0"}], add_generation_prompt=True, tokenize=False
        ).partition("\0")
        opening, closing = self.tokenizer([before, after], add_special_tokens=False)["input_ids"]
        return [*opening, *self._ids(prompt, add_special_tokens=False), *closing]

    def _ids(self, text: str, **options: bool) -> list[int]:
        """Tokenise a text. A special token in it, such as "</s>", is read as plain text."""
        return self.tokenizer(text, split_special_tokens=True, verbose=False, **options).input_ids

    def _padded(self, rows: Sequence[Sequence[int]]) -> tuple[Tensor, Tensor]:
        table = pad_sequence([torch.tensor(row) for row in rows], True, -1).to(self.network.device)
        return table.clamp(min=0), (table >= 0).long()


def _check_length(ids: Tensor, most: int) -> None:
    if ids.shape[1] > most:
        raise UserError(
            f"a prompt has {ids.shape[1]} tokens, and this model takes {most}. "
            "Set a lower backbone.max_characters or backbone.shots."
        )


def _log_probability(logits: Tensor, ids: Tensor, counted: Tensor) -> Tensor:
    return (logits.log_softmax(dim=-1).gather(-1, ids[..., None])[..., 0] * counted).sum(dim=-1)
