"""Real weights: t5-small, through the public names."""

import json
import threading

import numpy as np
import pytest

from crossglass.inference import (
    Decoding,
    Glossary,
    Job,
    Library,
    NotInstalledError,
    Pair,
    Translator,
)
from crossglass.inference.errors import InputError, ModelError
from crossglass.inference.exports import to_json
from crossglass.inference.job import MOST_CHARACTERS, _by_length, _in_order

EN_DE = Pair.of("en", "de")


def german(t5, text, **options):
    return t5.translate(text, source="en", target="de", **options)


@pytest.mark.parametrize(
    ("target", "wanted"),
    [
        ("de", "Das Haus ist wunderbar."),
        ("fr", "La maison est merveilleuse."),
        ("ro", "Casa este minunată."),
    ],
)
@pytest.mark.parametrize("decoding", [Decoding(), Decoding(beam=1), Decoding(strategy="paths")])
def test_known_translations(t5, target, wanted, decoding):
    assert (
        t5.translate("The house is wonderful.", source="en", target=target, decoding=decoding).text
        == wanted
    )


def test_every_sentence_and_everything_between_them_comes_through(t5):
    result = german(t5, "Good evening! The dog is here. 🎂\r\n\r\n\t- Cold water\r\n42\r\n")
    assert result.text == "Guten Abend! Der Hund ist hier. 🎂\r\n\r\n\t- Kaltes Wasser\r\n42\r\n"
    assert [segment.sentence is not None for segment in result.segments] == [
        True,
        True,
        True,
        False,
    ]


@pytest.mark.parametrize(
    "text", ["", " \t\n", "---", "1\n2.5\n", "🚲 👩‍🔧", "https://example.org/the-house", "{name}"]
)
def test_what_needs_no_translating_reaches_no_model(t5, text):
    result = german(t5, text)
    assert result.text == text
    assert not any(segment.sentence for segment in result.segments)


@pytest.mark.parametrize(
    "fixed",
    [
        "https://example.org/red-house?a=1&b=2",
        "{user}",
        "</s>",
        "<extra_id_0>",
        "Şile",
        "茶",
        "🙂",
        "ZK99001234",
        "a~b",
    ],
)
def test_fixed_text_survives(t5, fixed):
    result = german(t5, f"The dog found {fixed} in the garden.")
    assert fixed in result.text
    assert result.text.endswith(".")
    assert "Hund" in result.text
    assert "Garten" in result.text


def test_a_counting_placeholder_brings_the_plural(t5):
    assert german(t5, "We found {count} files.").text == "Wir haben {count} Dateien gefunden."


def test_what_the_model_drops_is_put_back_and_flagged(t5):
    sentence = german(t5, "The dog sent a@b.org the letter.").segments[0].sentence
    without = t5.explain(
        "The dog sent the letter.", "Der Hund schickte den Brief.", source="en", target="de"
    )
    forced = t5.resume(sentence, without.choices.inputs)
    assert forced.text == "Der Hund schickte a@b.org den Brief."
    assert [flag.kind for flag in forced.flags] == ["placed"]


def test_capitals_and_soft_hyphens(t5):
    assert german(t5, "THE WINDOW IS OPEN.").text == german(t5, "The window is open.").text.upper()
    assert (
        german(t5, "The hos\xadpi\xadtal is\u00a0new.").text
        == german(t5, "The hospital is new.").text
    )


def test_a_long_run_without_punctuation_loses_no_number(t5):
    text = (
        " ".join(f"then we put crate {n} on the truck" for n in range(301, 331))
        + " and saw a giraffe"
    )
    result = german(t5, text)
    assert all(str(n) in result.text for n in range(301, 331))
    assert "Giraffe" in result.text


def test_a_dropped_clause_is_repaired(t5):
    text = "the shop is open today the children are playing in the park my sister has bought a red car we will eat fish tonight"
    raw, mended = german(t5, text, repair=False), german(t5, text)
    assert len(mended.flags) <= len(raw.flags)
    assert all(word in mended.text for word in ("Kinder", "Schwester", "Fisch"))


def test_glossary(t5):
    glossary = Glossary.of([("dog", "Wauwau", "en-de"), ("dog", "toutou", "en-fr"), ("Red House",)])
    text = german(t5, "The dog lives in the Red House.", glossary=glossary).text
    assert "Wauwau" in text
    assert "Red House" in text


def test_spans_point_into_the_users_own_text(t5):
    source = "🙂 Hello. The big hos\xadpital is at x@y.org."
    described = json.loads(json.dumps(to_json(result := german(t5, source))))
    links = {
        (source[slice(*link["source_span"])], result.text[slice(*link["target_span"])])
        for link in described["segments"][1]["alignment"]
    }
    assert {("hos\xadpital", "Krankenhaus"), ("big", "große")} <= links


def test_alignment_follows_reordering(t5):
    sentence = t5.explain(
        "I have read the red book.", "J'ai lu le livre rouge.", source="en", target="fr"
    )
    assert {(2, 1), (4, 4), (5, 3)} <= set(sentence.alignment.links())


def test_attention_is_kept_on_request_and_recomputed_otherwise(t5):
    kept = german(t5, "The cat is black.", attention=True).segments[0].sentence
    light = german(t5, "The cat is black.").segments[0].sentence
    assert not light.attention
    for kind, maps in t5.inspect(light).attention.items():
        np.testing.assert_allclose(maps.sum(-1), 1, atol=1e-4)
        assert np.abs(maps - kept.attention[kind]).mean() < 0.005
    assert not np.triu(kept.attention["decoder"], 1).any()


def test_a_job_streams_and_can_be_left_and_taken_up(t5):
    text = "The weather is very nice today. We are going to the lake."
    job, drafts = t5.start(Job(text, EN_DE), attention=True), []
    for _ in job:
        drafts.append(job.translation().text)
        if len(job.pending) == 1:
            break
    assert len(set(drafts)) > 4
    again = Job(text, EN_DE, known=job.results)
    assert again.pending == ["We are going to the lake."]
    assert t5.start(again).finish().text == german(t5, text).text


@pytest.mark.parametrize(
    ("target", "text", "word"),
    [
        ("de", "The oil is expensive.", "Öl"),
        ("de", "The changes are small.", "Änderungen"),
        ("de", "Austria is a small country.", "Österreich"),
        ("fr", "He sells cocaine in Israel.", "cocaïne en Israël"),
    ],
)
def test_a_letter_that_the_vocabulary_lacks_is_written(t5, target, text, word):
    assert word in t5.translate(text, source="en", target=target).text


LONG = [
    f"{name} has {count} books."
    for count in range(21, 76)
    for name in ("Anna", "My old friend Peter")
]


@pytest.mark.parametrize("in_order", [True, False])
def test_a_long_text_is_shared_among_workers_and_comes_back_in_order(library, t5, in_order):
    job = Job("\n".join(LONG), EN_DE, lines=True, in_order=in_order)
    Translator("t5-small", library=library, threads=2).start(job)
    assert job.legs[0].bulk
    progress = [job.done for _ in job]
    assert progress == sorted(progress)
    assert progress[-1] == len(LONG)
    for line, translated in zip(LONG, job.translation().text.split("\n"), strict=True):
        name, _, count, _ = line.split()[-4:]
        assert name in translated
        assert f"{count} Bücher" in translated


@pytest.mark.parametrize("share", [_in_order, _by_length])
@pytest.mark.parametrize("crew", [1, 2, 4])
def test_every_sentence_is_in_exactly_one_part(share, crew):
    for count in *range(1, 300), 1023, 2049, 5000:
        texts = [str(n) * (n * n % 37 + 1) for n in range(count)]
        parts = list(share(texts, crew))
        assert all(parts)
        joined = [text for part in parts for text in part]
        assert joined == texts if share is _in_order else sorted(joined) == sorted(texts)


def test_leaving_a_long_job_stops_its_workers(library, t5):
    threads = threading.active_count()
    job = Translator("t5-small", library=library, threads=2).start(
        Job("\n".join(LONG), EN_DE, lines=True)
    )
    for _ in job:
        assert threading.active_count() >= threads + 2
        break
    assert threading.active_count() == threads
    assert job.finish().text.count("Bücher") == len(LONG)


def test_an_edited_prompt_is_what_the_model_gets(t5):
    assert german(
        t5, "Thank you.", decoding=Decoding(prompt="translate English to French: {text}")
    ).text.startswith(("Merci", "Je vous"))


def test_a_pair_that_the_model_cannot_do_names_those_that_can(t5):
    with pytest.raises(ModelError, match=r"These can: .*flan-t5-base"):
        t5.translate("Hallo.", source="de", target="en")


def test_python_never_downloads(tmp_path):
    with pytest.raises(NotInstalledError, match=r"Library\(\).install\('t5-small'\)"):
        Translator(library=Library(tmp_path)).translate("Hello.", source="en", target="de")


@pytest.mark.parametrize(
    "text", ["a" * (MOST_CHARACTERS + 1), "half \ud83d"], ids=["long", "surrogate"]
)
def test_bad_text_is_refused(t5, text):
    with pytest.raises(InputError):
        german(t5, text)
