"""One set of properties, for every style."""

import numpy as np
import pytest
import tiny

from crossglass.inference import Decoding
from crossglass.inference.decoding import driver
from crossglass.inference.decoding.driver import Task, decode, finish
from crossglass.inference.decoding.guesses import guess
from crossglass.inference.errors import InputError
from crossglass.inference.runtime.model import Prompts

ALL = [
    Decoding(beam=1),
    Decoding(),
    Decoding(strategy="sample", seed=3),
    Decoding(strategy="paths"),
    Decoding(strategy="virtual"),
]


@pytest.fixture(params=["flan", "marian", "llama", "flan-gpt"])
def model(request, tiny_model):
    return tiny_model(request.param)


def search(model, settings, *texts, prefix=(), **options):
    style = model.architecture.style
    encoder, decoder = tiny.HYBRID_PROMPTS
    prompts = Prompts(None if style == "gpt" else encoder, None if style == "t5" else decoder)
    tasks = [Task(model.source(prompts, text), prefix, **options) for text in texts or ["a dog"]]
    return finish(decode(model, tasks, settings, [0, 1], attention=True))


def best(model, settings, *texts, **options):
    return search(model, settings, *texts, **options)[0].best


@pytest.mark.parametrize("settings", ALL)
def test_the_cache_changes_nothing(model, settings):
    cached, uncached = (
        best(model, settings),
        best(model, Decoding(**vars(settings) | {"cache": False})),
    )
    assert cached.tokens == uncached.tokens
    assert cached.total == pytest.approx(uncached.total, abs=1e-3)


@pytest.mark.parametrize("settings", ALL)
def test_a_batch_changes_nothing(model, settings):
    texts = "a dog", "the lazy fox jumps", "so"
    together = [each.best.tokens for each in search(model, settings, *texts)]
    assert together == [best(model, settings, text).tokens for text in texts]


@pytest.mark.parametrize("right", [0, 2, 5])
def test_guesses_change_nothing_but_the_number_of_steps(model, monkeypatch, right):
    asked = []

    def oracle(source, written):
        asked.append(written)
        return [*plain.tokens[len(written) :][:right], 9, 9][:5]

    monkeypatch.setattr(driver, "guess", lambda source, written: [])
    plain = best(model, Decoding(beam=1))
    monkeypatch.setattr(driver, "guess", oracle)
    guessed = best(model, Decoding(beam=1))
    assert guessed.tokens == plain.tokens
    assert len(asked) <= len(plain.tokens) // (right + 1) + 1
    clocks = [step.prediction.clock for step in guessed.chain()]
    assert clocks == sorted(set(clocks))
    for a, b in zip(plain.chain(), guessed.chain(), strict=True):
        assert a.logprob == pytest.approx(b.logprob, abs=1e-3)
        assert a.prediction.cache_bytes == b.prediction.cache_bytes
        np.testing.assert_allclose(a.prediction.decoder, b.prediction.decoder, atol=1e-4)
        np.testing.assert_allclose(a.prediction.watched, b.prediction.watched, atol=1e-4)


@pytest.mark.parametrize(
    ("source", "written", "expected"),
    [
        ("abcdef", "xb", "c"),
        ("abcdef", "xabc", "de"),
        ("abcdef", "xbcde", "f"),
        ("abcdef", "xf", ""),
        ("abac", "xa", ""),
        ("ab", "xyx", ""),
        ("ab", "xyzxyz", "xy"),
        ("ab", "xyzw" * 9, "xyzw"),
        ("", "x", ""),
    ],
)
def test_a_guess_goes_on_from_the_source_or_from_a_loop(source, written, expected):
    assert bytes(guess(source.encode(), written.encode())).decode() == expected


@pytest.mark.parametrize("settings", ALL)
def test_forcing_the_tokens_gives_back_their_attention(model, settings):
    found = best(model, settings)
    forced = best(model, settings, prefix=[step.input for step in found.chain()], only_prefix=True)
    assert forced.total == pytest.approx(found.total, abs=1e-3)
    for a, b in zip(found.chain(), forced.chain(), strict=True):
        np.testing.assert_allclose(a.prediction.decoder, b.prediction.decoder, atol=1e-4)


@pytest.mark.parametrize("settings", ALL)
def test_any_strategy_continues_a_prefix(model, settings):
    tokens = best(model, settings, prefix=[40, 41]).tokens
    assert tokens[:2] == (40, 41)
    assert len(tokens) > 2


@pytest.mark.parametrize("strategy", ["virtual", "sample", "paths"])
def test_one_candidate_is_greedy(model, strategy):
    assert (
        best(model, Decoding(strategy=strategy, top_n=1)).tokens
        == best(model, Decoding(beam=1)).tokens
    )


def test_a_virtual_token_is_a_mix_that_changes_the_next_step(model):
    first, second, *_ = best(model, Decoding(strategy="virtual", top_n=3)).chain()
    ids, weights = zip(*first.mix, strict=True)
    assert len(ids) == 3
    assert ids[0] == first.tokens[0]
    assert sum(weights) == pytest.approx(1)
    assert (
        second.prediction.logprobs != best(model, Decoding(beam=1)).chain()[1].prediction.logprobs
    )


def test_sampling_follows_its_seed_and_keeps_to_the_top(model):
    first, again, other = (
        best(model, Decoding(strategy="sample", top_n=3, seed=seed, temperature=3))
        for seed in (1, 1, 2)
    )
    assert first.tokens == again.tokens != other.tokens
    allowed = [[n for n in step.prediction.ids if n > 2 or n == 1][:4] for step in first.chain()]
    assert all(token in own for token, own in zip(first.tokens, allowed, strict=True))


@pytest.mark.parametrize("strategy", ["beam", "paths"])
def test_committed_tokens_never_change(model, strategy):
    task = search(model, Decoding(beam=1))[0].task
    seen = [
        (s[0].best.tokens[: s[0].committed], len(s[0].running))
        for s in decode(model, [task], Decoding(strategy=strategy), [0])
    ]
    assert all(seen[-1][0][: len(tokens)] == tokens for tokens, _ in seen)
    assert max(width for _, width in seen) > 1


def test_barring_repeats(model):
    tokens = best(model, Decoding(beam=1), "so", no_repeat=3).tokens
    triples = [tokens[n : n + 3] for n in range(len(tokens) - 2)]
    assert len(set(triples)) == len(triples)


def test_muting_a_head_changes_the_scores_and_leaves_the_plain_path_alone(model):
    before = best(model, Decoding(beam=1))
    for kind in model.architecture.heads:
        assert best(model, Decoding(beam=1, muted={(kind, 0, 1)})).total != pytest.approx(
            before.total, abs=1e-5
        )
    assert best(model, Decoding(beam=1)).total == before.total
    assert not any("gate" in each.name for each in model.session("decoder").get_inputs())


@pytest.mark.parametrize("name", ["flan", "marian"])
def test_a_mean_source_leaves_cross_attention_nothing_to_choose(tiny_model, name):
    rows = best(tiny_model(name), Decoding(beam=1, mean_source=True)).prediction.cross
    np.testing.assert_allclose(rows, 1 / rows.shape[1], atol=1e-5)


@pytest.mark.parametrize(
    "settings",
    [
        {"beam": 0},
        {"beam": 99},
        {"beam": 2, "strategy": "sample"},
        {"top_n": 3},
        {"seed": 1},
        {"strategy": "best"},
        {"bridge": 2},
        {"prompt": "none"},
        {"strategy": "sample", "temperature": float("nan")},
    ],
)
def test_impossible_settings_are_refused(settings):
    with pytest.raises(InputError):
        Decoding(**settings)


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"mean_source": True}, "no cross-attention"),
        ({"bridge": 0.5}, "Only a hybrid"),
        ({"muted": {("decoder", 9, 0)}}, "no head"),
    ],
)
def test_a_gpt_refuses_what_it_has_no_part_for(tiny_model, settings, reason):
    with pytest.raises(InputError, match=reason):
        best(tiny_model("llama"), Decoding(**settings))
