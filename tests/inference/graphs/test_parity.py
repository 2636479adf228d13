"""Every family's graphs against stored values from transformers and from the training code."""

import numpy as np
import pytest
import tiny

from crossglass.inference.runtime.encode import Lesions, encode
from crossglass.inference.runtime.model import Model, Prompts, Source
from crossglass.inference.runtime.run import NO_SLOTS, Feed, Options, Run
from crossglass.inference.runtime.vocabulary import Role, Tokens

with np.load(tiny.REFERENCE / "values.npz") as stored:
    VALUES = dict(stored)


def tokens(model, ids):
    roles, spans = np.full(len(ids), Role.SOURCE), np.zeros((len(ids), 2), int)
    return Tokens(np.array(ids), roles, spans, model.vocabulary)


def source_for(model):
    read = tokens(model, tiny.SOURCE)
    return (
        Source(None, read)
        if model.architecture.style == "gpt"
        else Source(read, tokens(model, [0]))
    )


def scores(prediction):
    """Every token's log-probability, if it was asked for them all."""
    return np.array(prediction.logprobs)[np.argsort(prediction.ids)]


def step_by_step(model, source, target, **options):
    run = Run(model, [source], Options(tiny.VOCABULARY, attention=True, **options))
    feed, predictions, logprobs = Feed(NO_SLOTS, source.prompt.ids.tolist()), [], []
    for token in target:
        predictions += run.step([[feed]])[0]
        logprobs.append(scores(predictions[-1]))
        feed = Feed(predictions[-1].slots, [token])
    return run, predictions, np.array(logprobs)


@pytest.mark.parametrize(
    ("name", "layout"),
    [*((n, None) for n in tiny.DECODERS), ("marian", "legacy"), ("marian", "zip")],
)
def test_logits_and_attention_match_transformers(tiny_model, name, layout):
    model = tiny_model(name, layout=layout)
    run, predictions, logprobs = step_by_step(model, source_for(model), tiny.TARGET)
    np.testing.assert_allclose(logprobs, VALUES[f"{name}/logprobs"], atol=2e-4)
    for kind in model.architecture.heads:
        wanted = VALUES[f"{name}/{kind}"]
        assert wanted.shape[:2] == tuple(model.architecture.heads[kind])
        wanted = wanted.reshape(-1, *wanted.shape[2:])
        if kind == "encoder":
            np.testing.assert_allclose(run.encoder_attention[0], wanted, atol=1e-4)
            continue
        for t, prediction in enumerate(predictions):
            row = getattr(prediction, kind)
            np.testing.assert_allclose(row, wanted[:, t, : row.shape[1]], atol=1e-4)
            assert not wanted[:, t, row.shape[1] :].any()


@pytest.mark.parametrize("name", ["bert", "xlm-roberta"])
def test_encoder_only_matches_transformers_in_a_padded_batch(tiny_model, name):
    model, size = tiny_model(name), len(tiny.SOURCE)
    out = encode(
        model, [tokens(model, tiny.SOURCE), tokens(model, [5] * 50)], Lesions(), attention=True
    )
    np.testing.assert_allclose(out["memory.states"][0, :size], VALUES[f"{name}/states"], atol=1e-4)
    wanted = VALUES[f"{name}/encoder"].reshape(-1, size, size)
    np.testing.assert_allclose(out["attention.encoder"][0, :, :size, :size], wanted, atol=1e-5)


def hybrid_logprobs(model, **options):
    prompts = Prompts(*tiny.HYBRID_PROMPTS)
    source = model.source(
        prompts if model.architecture.style == "hybrid" else Prompts(None, prompts.decoder),
        tiny.HYBRID_TEXT,
    )
    return step_by_step(
        model, source, model.target(prompts, tiny.HYBRID_TARGET).ids.tolist(), **options
    )[2]


@pytest.mark.parametrize("name", ["flan-gpt", "bert-gpt"])
def test_bridge_matches_its_training_code(tiny_model, name):
    # One derived table is kept in float16.
    np.testing.assert_allclose(
        hybrid_logprobs(tiny_model(name)), VALUES[f"{name}/logprobs"], atol=5e-3
    )


@pytest.mark.parametrize("precision", ["float32", "int8"])
def test_bridge_at_zero_is_exactly_its_gpt(tiny_model, precision):
    alone = hybrid_logprobs(tiny_model("llama", precision))
    np.testing.assert_allclose(
        hybrid_logprobs(tiny_model("flan-gpt", precision), bridge=0), alone, atol=1e-5
    )
    assert (
        np.abs(hybrid_logprobs(tiny_model("flan-gpt", precision), bridge=0.5) - alone).max() > 0.1
    )


@pytest.mark.parametrize("name", tiny.DECODERS)
def test_fewer_bits_are_less_exact(tiny_model, vnni, name):
    errors = []
    for precision in "int8", "int4":
        model = tiny_model.__wrapped__(name, precision)
        logprobs = step_by_step(model, source_for(model), tiny.TARGET)[2]
        errors.append(np.abs(logprobs - VALUES[f"{name}/logprobs"]).mean())
    assert errors[0] < (0.05 if vnni else 0.08)  # whole rows are as coarse as in a bulk graph
    assert errors[0] < errors[1] < 0.8


@pytest.mark.parametrize("name", tiny.DECODERS)
def test_bulk_graphs_agree_with_transformers(tiny_model, name):
    model = tiny_model(name, "int8")
    _, predictions, logprobs = step_by_step(model, source_for(model), tiny.TARGET, bulk=True)
    assert np.abs(logprobs - VALUES[f"{name}/logprobs"]).mean() < 0.08
    kind = model.architecture.aligning
    last, wanted = getattr(predictions[-1], kind), VALUES[f"{name}/{kind}"][:, :, -1]
    assert np.abs(last - wanted.reshape(last.shape)).mean() < 0.005


@pytest.mark.parametrize("name", ["flan-gpt", "bert-gpt"])
def test_a_bulk_bridge_agrees_with_its_training_code(tiny_model, name):
    logprobs = hybrid_logprobs(tiny_model(name, "int8"), bulk=True)
    assert np.abs(logprobs - VALUES[f"{name}/logprobs"]).mean() < 0.12


@pytest.mark.parametrize("name", ["t5", "marian", "llama", "flan-gpt"])
def test_a_bulk_batch_of_beams_is_as_each_would_be_alone(tiny_model, name):
    model = tiny_model(name, "int8")
    style = model.architecture.style
    prompts = Prompts("{text}" * (style != "gpt") or None, "Say: {text}:" * (style != "t5") or None)
    # The prompts of these do not fit in one run of the graph.
    sources = [model.source(prompts, "a dog, " * n) for n in (20, 14, 9, 2)]

    def last_step(sources):
        run = Run(model, sources, Options(tiny.VOCABULARY, bulk=True, prune=True))
        cached = run.restore_prefix()
        opening = [[Feed(np.arange(cached), s.prompt.ids[cached:].tolist())] for s in sources]
        tips = [row * 2 for row in run.step(opening)]
        for token in range(5, 30):  # enough to outgrow the cache's room several times
            tips = run.step([[Feed(a.slots, [token]), Feed(b.slots, [7])] for a, b in tips])
        return [list(map(scores, row)) for row in tips]

    alone = np.concatenate([last_step([source]) for source in sources])
    assert np.abs(last_step(sources) - alone).mean((1, 2)).max() < 0.03


def test_the_wait_for_other_prompts_counts_towards_the_first_token(tiny_model):
    model = tiny_model("llama")
    sources = [model.source(Prompts(None, "Say: {text}:"), "a dog, " * 20)] * 8
    run = Run(model, sources, Options())
    opened = run.step([[Feed(NO_SLOTS, s.prompt.ids.tolist())] for s in sources])
    assert len(run.outputs["top_ids"]) < len(sources)  # they took several runs of the graph
    assert {row[0].clock for row in opened} == {run.clock}


def test_scoring_the_vocabulary_in_parts_changes_nothing(tiny_model, monkeypatch):
    models = [tiny_model("marian", "int8")]
    monkeypatch.setattr("crossglass.inference.graphs.bulk.PART", 110)
    models.append(tiny_model.__wrapped__("marian", "int8"))
    whole, parted = (
        Run(model, [source_for(model)], Options(100, bulk=True)).step([[Feed(NO_SLOTS, [0, 9], 2)]])
        for model in models
    )
    for a, b in zip(whole[0], parted[0], strict=True):
        assert a.ids == b.ids
        assert a.logprobs == pytest.approx(b.logprobs, abs=1e-5)


def test_a_prompts_fixed_start_is_kept_whatever_the_text_begins_with(large_library):
    model = large_library.load("smollm2-360m")
    prompts = Prompts(None, "Say it in English. Original: {text}\nEnglish:")
    sources = [model.source(prompts, text) for text in ("12 Hunde", "Hunde", "狗")]
    lengths = {Run(model, batch, Options()).restore_prefix() for batch in (sources, sources[1:])}
    assert lengths == {7}


def test_embeddings_are_the_same_on_systems_without_pread(tiny_model, monkeypatch):
    folder, ids = tiny_model("t5", "int8").folder, np.array([[7, 3], [3, 40]])
    wanted = Model(folder).embed("decoder", ids)
    monkeypatch.delattr("os.pread", raising=False)
    model = Model(folder)
    assert model.architecture.tied
    np.testing.assert_array_equal(model.embed("decoder", ids), wanted)


@pytest.mark.parametrize("name", ["t5", "llama"])
def test_a_lesion_that_touches_nothing_rounds_as_the_ordinary_graph(tiny_model, vnni, name):
    model, nothing = tiny_model.__wrapped__(name, "int8"), Lesions(muted=frozenset({("", 0, 0)}))
    whole, harmed = (
        step_by_step(model, source_for(model), tiny.TARGET, lesions=lesions)[2]
        for lesions in (Lesions(), nothing)
    )
    np.testing.assert_allclose(whole, harmed, atol=1e-5)


@pytest.mark.parametrize("name", ["t5", "flan", "llama", "qwen2"])
def test_parameter_count_is_the_checkpoints(tiny_model, name):
    shapes = tiny.stored_shapes(name)
    wanted = sum(np.prod(shape) for key, shape in shapes.items() if "relative_attention" not in key)
    assert tiny_model(name).architecture.size == wanted
