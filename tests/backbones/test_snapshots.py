"""When the Hub is asked and what its failure means, against a stand-in on localhost."""

from pathlib import Path

import datasets
import pytest
from huggingface_hub import constants

from causalnlp import UserError
from tests.backbones.test_hub import backbone
from tests.data.reading import examples
from tests.inference.local_hub import in_place_of_the_hub


@pytest.fixture
def hub(monkeypatch, tmp_path, encoders):
    """Holds `us/tiny`. It answers 503 once `is_down` is set."""
    with in_place_of_the_hub(monkeypatch, tmp_path) as local:

        class Handler(local.RequestHandlerClass):
            def do_GET(self):
                _, is_file, place = self.path.partition("/resolve/")
                commit, _, name = place.partition("/")
                if local.is_down:
                    local.asked.append(self.path)
                    self.send(503, {})
                elif is_file and name not in local.files("us/tiny"):
                    self.send(404, {}, {"X-Error-Code": "EntryNotFound", "X-Repo-Commit": commit})
                else:
                    self.respond()

            do_HEAD = do_GET

        local.RequestHandlerClass, local.is_down = Handler, False
        local.first = local.commit("us/tiny", files(encoders["bert"]))
        monkeypatch.setattr("transformers.utils.hub._hf_api", None)  # it keeps its first address
        yield local


def files(folder):
    return {file.name: file.read_bytes() for file in Path(folder).iterdir()}


def test_a_hub_failure_is_an_error_unless_the_user_has_asked_to_be_offline(hub, monkeypatch):
    assert backbone("us/tiny").revisions == {"us/tiny": hub.first}
    hub.is_down = True
    with pytest.raises(UserError, match=r"503.*HF_HUB_OFFLINE=1"):
        backbone("us/tiny")
    hub.shutdown()
    hub.server_close()
    with pytest.raises(UserError, match="the download from the Hub failed"):
        backbone("us/tiny")
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert backbone("us/tiny").revisions == {"us/tiny": hub.first}
    with pytest.raises(UserError, match="no such folder or cached model"):
        backbone("us/other")


def test_a_pinned_model_in_the_cache_asks_no_hub(hub):
    backbone("us/tiny", revision=hub.first)
    hub.is_down, hub.asked = True, []
    assert backbone("us/tiny", revision=hub.first).revisions == {"us/tiny": hub.first}
    assert hub.asked == []


def test_a_download_that_was_interrupted_is_finished(hub):
    backbone("us/tiny", revision=hub.first)
    weights = Path("cache/models--us--tiny/snapshots", hub.first, "model.safetensors")
    weights.unlink()
    backbone("us/tiny", revision=hub.first)
    assert weights.is_file()


def test_a_branch_is_followed_and_unknown_names_are_said(hub, encoders):
    backbone("us/tiny")
    hub.commit("us/tiny", files(encoders["roberta"]))
    assert backbone("us/tiny").config.model_type == "roberta"
    with pytest.raises(UserError, match="has no revision 'v2'"):
        backbone("us/tiny", revision="v2")
    with pytest.raises(UserError, match="no such model on the Hub"):
        backbone("us/other")


def test_a_hub_failure_gives_no_cached_dataset(hub, monkeypatch):
    cached = datasets.Dataset.from_list([{"text": "tea", "aspect": "tea", "label": "good"}])
    monkeypatch.setattr(datasets, "load_dataset", lambda *name: cached)
    hub.is_down = True
    with pytest.raises(UserError, match="503"):
        examples("shop/reviews")
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert len(examples("shop/reviews")) == 1
