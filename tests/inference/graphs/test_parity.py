"""Every family's graphs against stored values from transformers and from the training code."""

import numpy as np
import pytest
import tiny

from crossglass.inference.runtime.encode import Lesions, encode
from crossglass.inference.runtime.model import Model, Prompts, Source
from crossglass.inference.runtime.run import NO_SLOTS, Feed, Options, Run
from crossglass.inference.runtime.stored import bulk_weights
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


def step_by_step(model, source, target, **options):
    run = Run(model, [source], Options(attention=True, **options))
    feed, predictions, logprobs = Feed(NO_SLOTS, source.prompt.ids.tolist()), [], []
    for token in target:
        predictions += run.step([[feed]])[0]
        logprobs.append(run.outputs["logprobs"][0, 0])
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
def test_fewer_bits_are_less_exact(tiny_model, name):
    errors = []
    for precision in "int8", "int4":
        model = tiny_model(name, precision)
        logprobs = step_by_step(model, source_for(model), tiny.TARGET)[2]
        errors.append(np.abs(logprobs - VALUES[f"{name}/logprobs"]).mean())
    assert errors[0] < 0.05
    assert errors[0] < errors[1] < 0.8


@pytest.mark.parametrize("name", ["t5", "flan", "marian"])
def test_bulk_graphs_agree_with_transformers(tiny_model, name):
    model = tiny_model(name, "int8")
    _, predictions, logprobs = step_by_step(model, source_for(model), tiny.TARGET, bulk=True)
    assert np.abs(logprobs - VALUES[f"{name}/logprobs"]).mean() < 0.08
    cross = np.stack([prediction.cross for prediction in predictions], 1)
    assert np.abs(cross - VALUES[f"{name}/cross"].reshape(cross.shape)).mean() < 0.005


@pytest.mark.parametrize("name", ["t5", "marian"])
def test_a_bulk_batch_of_beams_is_as_each_would_be_alone(tiny_model, name):
    model = tiny_model(name, "int8")
    sources = [Source(tokens(model, tiny.SOURCE[n:]), tokens(model, [0])) for n in (0, 3)]

    def last_step(sources):
        run = Run(model, sources, Options(bulk=True))
        tips = [row * 2 for row in run.step([[Feed(NO_SLOTS, [0])]] * len(sources))]
        for token in range(5, 30):  # enough to outgrow the cache's room several times
            tips = run.step([[Feed(a.slots, [token]), Feed(b.slots, [7])] for a, b in tips])
        return run.outputs["logprobs"]

    alone = np.concatenate([last_step([source]) for source in sources])
    np.testing.assert_allclose(last_step(sources), alone, atol=0.05)


def test_a_bulk_step_finds_exactly_the_likeliest_tokens(library):
    model = library.load("t5-small")
    source = model.source(Prompts("translate English to German: {text}"), "It is late.")
    run = Run(model, [source], Options(top=102, bulk=True))
    (predictions,) = run.step([[Feed(NO_SLOTS, [0, 1122, 229], 3)]])
    for prediction, logprobs in zip(predictions, run.outputs["logprobs"][0], strict=True):
        assert prediction.logprobs == sorted(logprobs.tolist(), reverse=True)[:102]
        assert prediction.logprobs == logprobs[prediction.ids].tolist()


def test_embeddings_are_the_same_on_systems_without_pread(tiny_model, monkeypatch):
    folder, ids = tiny_model("t5", "int8").folder, np.array([[7, 3], [3, 40]])
    wanted = Model(folder).embed("decoder", ids)
    monkeypatch.delattr("os.pread", raising=False)
    model = Model(folder)
    assert model.architecture.tied
    np.testing.assert_array_equal(model.embed("decoder", ids), wanted)


def test_where_bytes_saturate_no_two_products_can_overflow(tiny_model):
    graph = tiny_model("t5", "int8").folder / "decoder-bulk.onnx"
    full, small = (bulk_weights(graph, largest) for largest in (127, 63))
    for name in (name for name in full if name.endswith("whole")):
        assert 2 * 255 * int(np.abs(small[name]).max()) < 2**15
        a, b = (made[name] * made[name.replace("whole", "scale")] for made in (full, small))
        np.testing.assert_allclose(a, b, atol=np.abs(a).max() / 63)


@pytest.mark.parametrize("name", ["t5", "flan", "llama", "qwen2"])
def test_parameter_count_is_the_checkpoints(tiny_model, name):
    shapes = tiny.stored_shapes(name)
    wanted = sum(np.prod(shape) for key, shape in shapes.items() if "relative_attention" not in key)
    assert tiny_model(name).architecture.size == wanted
