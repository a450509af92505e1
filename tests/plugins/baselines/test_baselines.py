"""Each baseline's equation, beside a plain loop over one unpadded example."""

import math
import sys
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from pytest import approx

import causalnlp
from causalnlp import Encoded, Outputs, Step, Tokens, UserError
from causalnlp.recipes.resolving import load_recipe
from causalnlp_baselines.att_lstm import AttLSTM
from causalnlp_baselines.capsules import Capsules
from causalnlp_baselines.distill import Distill
from causalnlp_baselines.gated_cnn import GatedCNN
from causalnlp_baselines.gcn import GCN
from causalnlp_baselines.graph_merge import GraphMerge
from causalnlp_baselines.memnet import MemNet
from causalnlp_baselines.nads import NADS, PLACEHOLDER
from causalnlp_baselines.parsing import Parse, Parser
from causalnlp_baselines.td_lstm import TDLSTM
from tests import tiny

WIDTH = 4
RANDOM = np.random.default_rng(0)
# The review's states, the aspect's first and last token in it, and the aspect field's states.
CASES = [
    (
        RANDOM.normal(size=(length, WIDTH)),
        first,
        last,
        RANDOM.normal(size=(last - first + 1, WIDTH)),
    )
    for length, first, last in [(7, 2, 3), (1, 0, 0), (2, 0, 1), (4, 3, 3), (3, 0, 0)]
]


def encoded():
    """The cases in one batch: a marker, the review, the aspect, and padding that is not zero."""
    shape = (len(CASES), 12)
    states, segment = torch.full((*shape, WIDTH), 9.0), torch.full(shape, -1)
    span, offsets = torch.zeros(shape, dtype=bool), torch.zeros((*shape, 2), dtype=int)
    for row, (x, first, last, aspect) in enumerate(CASES):
        for number, (start, part) in enumerate([(1, x), (1 + len(x), aspect)]):
            place = row, slice(start, start + len(part))
            states[place], segment[place] = torch.tensor(part), number
            offsets[place] = torch.arange(2 * len(part)).view(-1, 2)  # token i is character 2i
        span[row, 1 + first : 2 + last] = True
    tokens = Tokens(states=states, mask=segment >= 0, segment=segment, offsets=offsets, span=span)
    return Encoded(states[:, 0], tokens)


def built(part, **options):
    torch.manual_seed(0)
    head = part(part.Options(**options), tiny.graph(WIDTH)).eval()
    return head, {name: p.detach().double().numpy() for name, p in head.named_parameters()}


def agrees(head, w, feature):
    logits = head.head(encoded(), [None] * len(CASES)).tolist()
    for got, case in zip(logits, CASES, strict=True):
        assert got == approx(linear(w, "classifier", feature(*case)), abs=1e-5)


def linear(w, name, x):
    if f"{name}.weight" not in w:
        return x
    return w[f"{name}.weight"] @ x + w.get(f"{name}.bias", 0)


def softmax(scores):
    return np.exp(scores) / np.exp(scores).sum()


def relu(x):
    return np.maximum(x, 0)


def lstm(w, name, inputs):
    keys = ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
    w_x, w_h, b_x, b_h = (w[f"{name}.{key}_l0"] for key in keys)
    h, c, states = np.zeros(w_h.shape[1]), 0, []
    for x in inputs:
        i, f, g, o = np.split(w_x @ x + w_h @ h + b_x + b_h, 4)
        c = c / (1 + np.exp(-f)) + np.tanh(g) / (1 + np.exp(-i))
        h = np.tanh(c) / (1 + np.exp(-o))
        states.append(h)
    return np.array(states)


def distance(i, first, last):
    return max(first - i, i - last, 0)


def parser(head_of, pieces=1):
    """Parses each case into words of so many tokens."""

    def parse(tokens):
        starts = range(0, tokens, pieces)
        words = [(2 * start, 2 * min(start + pieces, tokens) - 1) for start in starts]
        return Parse(np.array(words), np.array([head_of(n) for n in range(len(words))]))

    return lambda examples: [parse(len(x)) for x, *_ in CASES]


def test_td_lstm():
    head, w = built(TDLSTM, hidden=3)

    def feature(x, first, last, aspect):
        return np.r_[lstm(w, "left", x[: last + 1])[-1], lstm(w, "right", x[first:][::-1])[-1]]

    agrees(head, w, feature)


def test_att_lstm_with_the_papers_term_that_cancels():
    head, w = built(AttLSTM, hidden=3)
    w_v, w_aspect = RANDOM.normal(size=(WIDTH, WIDTH)), RANDOM.normal(size=WIDTH)

    def feature(x, first, last, aspect):
        v = aspect.mean(axis=0)
        h = lstm(w, "lstm", [np.r_[word, v] for word in x])
        m = [np.tanh(np.r_[linear(w, "w_h", state), w_v @ v]) for state in h]
        a = softmax(m @ np.r_[w["w.weight"][0], w_aspect])
        return np.tanh(linear(w, "w_p", a @ h) + linear(w, "w_x", h[-1]))

    agrees(head, w, feature)


def test_gated_cnn():
    head, w = built(GatedCNN, filters=3)

    def convolved(name, x):
        size = w[f"{name}.weight"].shape[2]
        x = np.r_[x, np.zeros((max(size - len(x), 0), WIDTH))]
        windows = [x[t : t + size].T for t in range(len(x) - size + 1)]
        return np.array(
            [(w[f"{name}.weight"] * y).sum((1, 2)) + w[f"{name}.bias"] for y in windows]
        )

    def feature(x, first, last, aspect):
        v = relu(convolved("aspect", np.pad(aspect, ((1, 1), (0, 0))))).max(axis=0)
        gates = [relu(convolved(f"gates.{n}", x) + linear(w, "v", v)) for n in range(3)]
        gated = [np.tanh(convolved(f"sentiments.{n}", x)) * gates[n] for n in range(3)]
        return np.concatenate([each.max(axis=0) for each in gated])

    agrees(head, w, feature)


def test_memnet():
    head, w = built(MemNet)

    def feature(x, first, last, aspect):
        away = [distance(i, first, last) for i in range(len(x))]
        memory = [(1 - d / len(x)) * word for d, word in zip(away, x, strict=True) if d]
        state, weight = aspect.mean(axis=0), np.r_[w["w_m.weight"][0], w["w_x.weight"][0]]
        for _ in range(3):
            a = softmax([np.tanh(weight @ np.r_[m, state] + w["w_m.bias"][0]) for m in memory])
            state = sum(p * m for p, m in zip(a, memory, strict=True)) + linear(w, "carry", state)
        return state

    agrees(head, w, feature)


def test_gcn():
    head, w = built(GCN, hidden=3)
    head.parser.forward = parser(lambda n: n // 2)

    def feature(x, first, last, aspect):
        g = h = np.c_[lstm(w, "ahead", x), lstm(w, "back", x[::-1])[::-1]]
        words = range(len(x))
        away = [distance(i, first, last) for i in words]
        q = [1 - d / (len(x) - len(aspect)) if d else 0 for d in away]
        near = [[j for j in words if i in (j, j // 2) or j == i // 2] for i in words]
        for layer in ("layers.0", "layers.1"):
            sent = [w[f"{layer}.weight"] @ (q[j] * g[j]) for j in words]
            heard = [sum(sent[j] for j in near[i]) / (1 + len(near[i])) for i in words]
            g = relu(np.array(heard) + w[f"{layer}.bias"])
        return softmax([sum(g[i] @ state for i in range(first, last + 1)) for state in h]) @ h

    agrees(head, w, feature)


def test_graph_merge_on_words_of_two_pieces_and_the_union_of_two_trees():
    head, w = built(GraphMerge, hidden=4, heads=2)
    head.parsers[0].forward = parser(lambda n: max(n - 1, 0), pieces=2)
    head.parsers[1].forward = parser(lambda n: 0, pieces=2)

    def feature(x, first, last, aspect):
        keys = [(i // 2, first <= i <= last) for i in range(len(x))]
        nodes = list(dict.fromkeys(keys))  # the aspect's edge also ends a word
        words = [x[[key == node for key in keys]].mean(axis=0) for node in nodes]
        h = [linear(w, "project", word + w["positions"][n]) for n, word in enumerate(words)]

        def governs(i, j):
            return nodes[j][0] > 0 and nodes[i][0] in (0, nodes[j][0] - 1)

        relations = (lambda i, j: governs(j, i), governs, lambda i, j: i == j)
        for layer in ("layers.0", "layers.1"):
            values = np.array([linear(w, f"{layer}.w", state).reshape(3, 2, 2) for state in h])
            heard = np.zeros((len(h), 2, 2))
            for i, r, k in np.ndindex(len(h), 3, 2):
                near = values[[relations[r](i, j) for j in range(len(h))], r, k]
                own, other = w[f"{layer}.a"][r, k].T
                scores = own @ values[i, r, k] + near @ other
                heard[i, k] += softmax(np.maximum(scores, 0.2 * scores)) @ near
            h = h + relu(heard.reshape(-1, 4))
        pooled = h[[inside for _, inside in nodes]].mean(axis=0)
        return linear(w, "classifier.2", relu(linear(w, "classifier.0", pooled)))

    agrees(head, w, feature)


def step(logits, labels, **more):
    logits = torch.tensor(logits)
    outputs = Outputs(encoded=more.get("encoded"), logits={"fused": logits}, fused=logits, fusion=0)
    examples = more.get("examples", [])
    return Step(
        examples=examples, labels=torch.tensor(labels), outputs=outputs, run=more.get("run")
    )


def test_capsules_and_their_margin_loss():
    head, w = built(Capsules, size=3)

    def squash(x):
        return x @ x / (1 + x @ x) * x / math.sqrt(x @ x)

    def lengths(x, first, last, aspect):
        p = np.array([squash(linear(w, "primary", state)) for state in x])
        a = squash(linear(w, "aspect", aspect.mean(axis=0)))
        u = softmax([a @ w["b"] @ each for each in p])
        r = np.array([softmax([each @ w["g"] @ squash(z) for z in w["z"]]) for each in p])
        return [np.linalg.norm(squash(5 * (u * r[:, j]) @ p)) for j in range(3)]

    agrees(head, w, lengths)
    given = step([[0.5, 0.6, 0.05], [0.1, 0.0, 0.95]], [0, 2])
    assert head.loss(given.cross_entropy, given).tolist() == approx([0.16 + 0.15, 0], abs=1e-6)


@pytest.mark.parametrize("tied", [False, True])
def test_nads(tied):
    head = NADS(NADS.Options(temperature=0.5, tied=tied), tiny.graph(2))
    table = torch.tensor([[0.0, 0], [math.log(2), 0], [math.log(5), 0]])
    backbone = SimpleNamespace(add_word=lambda word: None, embeddings=lambda: table)
    head.prepare(SimpleNamespace(model=SimpleNamespace(backbone=lambda name: backbone)))
    if not tied:  # the same logits, from a layer that the embeddings have no part in
        assert (head.decoder.shape, head.decoder_bias.shape) == ((3, 2), (3,))
        head.decoder.data, head.decoder_bias.data = table / 2, table[:, 0] / 2
        table.zero_()
    head.label_vectors.data = torch.tensor([[0.0, 3], [3, 4], [2, 0]])
    segment = torch.tensor([[0, 1, 1], [0, 1, -1]])
    tokens = Tokens(
        states=torch.tensor([1.0, 0]) * (segment == 0)[..., None],  # so the pieces get 1:2:5
        mask=segment >= 0,
        segment=segment,
        offsets=torch.zeros(2, 3, 2),
        span=segment == 0,
        ids=torch.tensor([[0, 1, 2], [0, 0, 2]]),
    )
    own = Encoded(torch.tensor([[2.0, 0], [0, 1]]), tokens)
    twin = Encoded(torch.tensor([[3.0, 4], [0, 7]]), tokens)
    cosines = head.head(own, []).tolist()
    assert cosines == [approx([0, 0.6, 1]), approx([1, 0.8, 0])]
    twins = []
    given = step(
        cosines,
        [0, 1],
        encoded={"fused": own},
        examples=[tiny.example("Good wine list.", "wine list"), tiny.example("Fine.", "price")],
        run=lambda rows: twins.extend(rows) or SimpleNamespace(encoded={"fused": twin}),
    )
    differential = np.array([(0.6 + 0.4) + (1 + 0.6), 0.2 + 0.4])
    contrast = np.log([1 + math.exp(0 - 1.2), 1 + math.exp(1.6 - 2)])
    recovery = np.array([(math.log(8 / 2) + math.log(8 / 5)) / 2, math.log(8)])
    wanted = differential + 0.4 * contrast + 0.1 * recovery
    assert head.loss(given.cross_entropy, given).tolist() == approx(wanted, abs=1e-5)
    texts = [f"Good {PLACEHOLDER}.", "Fine."]
    assert twins == [tiny.example(text, PLACEHOLDER) for text in texts]


@pytest.mark.parametrize("family", ["bert", "roberta"])
def test_the_placeholder_is_one_new_token_in_both_segments(family, train, encoders):
    run = train("nads", {"backbone.model": encoders[family], "train.epochs": 1})
    backbone = run.load().model.backbone("fused")
    row = tiny.example(f"the{PLACEHOLDER} was cold", PLACEHOLDER)
    tokens = backbone([row], tokens=True).tokens
    new = [len(backbone.embeddings()) - 1]
    assert tokens.ids[tokens.span].tolist() == tokens.ids[tokens.segment == 1].tolist() == new


def test_distill():
    method = Distill(Distill.Options(), tiny.graph(labels=("a", "b")))
    method.teacher = lambda examples: torch.tensor([[9.0, 1]]).log()  # 3:1 at T = 2
    given = step([[math.log(4), 0]], [1])  # 2:1
    divergence = 0.75 * math.log(0.75 / (2 / 3)) + 0.25 * math.log(0.25 / (1 / 3))
    wanted = 0.5 * 4 * divergence + 0.5 * math.log(5)
    assert method.loss(given.cross_entropy, given).item() == approx(wanted, abs=1e-6)


RECIPES = ["td_lstm", "att_lstm", "gated_cnn", "memnet", "gcn", "caps_bert", "graph_merge", "nads"]


@pytest.mark.parametrize("name", [*RECIPES, "distill", "bert_pt", "prompted"])
def test_odd_texts_train_and_predict_alone_and_together(name, train, stand_ins, tmp_path):
    pairs = [
        ("soup", "soup"),
        ("wine list", "wine list"),
        ("Great!", "price"),
        ("bad", "soup"),
        ("屏幕很好", "屏幕"),
        ("soups  \n here", "soup"),
        ("cold " * 200 + "soup", "soup"),
    ]
    rows = [
        {"text": text, "aspect": aspect, "label": tiny.LABELS[n % 3]}
        for n, (text, aspect) in enumerate(pairs)
    ]
    data = {"data.train": rows, "train.batch_size": 1, "train.epochs": 1}
    model = train(name, stand_ins.overrides(name) | data).load()
    for row, said in zip(rows, model.predict(rows), strict=True):
        assert model.predict([row])[0]["probabilities"] == approx(said["probabilities"], abs=1e-4)
    (word,) = model.explain(text="bad", aspect="soup")["words"]  # without it, no text is left
    assert math.isfinite(word["effect"])


def test_an_emoji_is_parsed_apart_from_the_word_that_it_touches(stand_ins):
    own, text = Parser(stand_ins.parsers[0], "text"), "Cold🥶soup is bad🫠"
    own.load_pretrained()
    (parse,) = own([tiny.example(text, "soup")])
    assert [text[a:b] for a, b in parse.words] == ["Cold", "🥶", "soup", "is", "bad", "🫠"]


def test_a_text_is_parsed_once_and_as_spacy_parses_it(stand_ins):
    import spacy

    own = Parser(stand_ins.parsers[0], "text")
    own.load_pretrained()
    text = "The soup isn't hot, but the bread is."
    rows = [tiny.example(text, aspect) for aspect in ("soup", "bread")]
    first, second = own(rows)
    assert first is second is own(rows[1:])[0]
    document = spacy.load(stand_ins.parsers[0])(text)
    assert [text[start:end] for start, end in first.words] == [word.text for word in document]
    assert first.heads.tolist() == [word.head.i for word in document] != list(range(len(document)))


def test_what_is_missing_comes_with_its_command(train, stand_ins, monkeypatch):
    absent = stand_ins.overrides("gcn") | {"interventions.gcn.parser": "xx_not_there"}
    with pytest.raises(UserError, match="Run: python -m spacy download xx_not_there"):
        train("gcn", absent)
    with pytest.raises(UserError, match="the preset 'small' cannot apply to td_lstm"):
        causalnlp.run("td_lstm", preset="small")
    monkeypatch.setitem(sys.modules, "spacy", None)
    with pytest.raises(UserError, match=r'pip install "\.\[spacy\]"'):
        train("gcn", stand_ins.overrides("gcn"))
    assert train("td_lstm", stand_ins.overrides("td_lstm")).metrics["test"]["examples"] == 25


@pytest.mark.parametrize("name", ["bert_pt", "senta_pt", "distill_pt"])
def test_the_post_trained_checkpoint_fits_the_domain(name):
    def model(overrides):
        return load_recipe(name, overrides, None, tiny.REGISTRY).backbone.options["model"]

    assert model({}) == "activebus/BERT-PT_laptop"
    assert model({"data": "restaurant"}) == "activebus/BERT-PT_rest"
    assert model({"data": "restaurant", "backbone": {"model": "mine"}}) == "mine"


def test_patience_stops_training_and_the_best_epoch_is_kept(train, stand_ins):
    schedule = {"train.epochs": 50, "train.patience": 2}
    metrics = train("memnet", stand_ins.overrides("memnet") | schedule).metrics
    scores = [entry["dev"]["accuracy"] for entry in metrics["history"]]
    assert len(scores) - 2 == metrics["selected_epoch"] == scores.index(max(scores)) + 1
    assert metrics["dev"]["accuracy"] == max(scores)
