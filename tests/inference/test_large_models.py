"""Real weights for the GPT, the hybrid and the encoder-only model."""

import numpy as np
import pytest
import regex

from crossglass.inference import Decoding, Glossary, Translator
from crossglass.inference.meaning import similarity, word_map


@pytest.fixture(scope="module", params=["smollm2-360m", "flan-t5-base", "t5-gpt"])
def translator(request, large_library):
    return Translator(request.param, library=large_library)


def english(translator, text, **options):
    return translator.translate(text, source="de", target="en", **options)


def test_it_translates_and_aligns(translator):
    sentence = english(translator, "Ich habe ein großes Haus.").segments[0].sentence
    source, target, _ = sentence.alignment
    links = {
        (sentence.source[slice(*source[i])], sentence.text[slice(*target[j])])
        for i, j in sentence.alignment.links()
    }
    assert ("Haus", "house") in links


def test_names_numbers_and_terms_come_through(translator):
    text = english(
        translator,
        "Anna Kowalski zahlte 4817 Euro für das Boot an kasse@example.org.",
        glossary=Glossary.of([("Boot", "dinghy")]),
    ).text
    assert all(
        part in text.replace(",", "")
        for part in ("Kowalski", "4817", "dinghy", "kasse@example.org")
    )


def test_a_rare_surname_is_not_dropped(translator):
    assert (
        "Przybilla" in english(translator, "Jolanda Przybilla zahlte 4817 Euro für das Boot.").text
    )


def test_a_question_is_translated_and_not_answered(translator):
    text = english(translator, "Was ist die Hauptstadt von Italien?").text
    assert "Italy" in text
    assert "Rome" not in text


def test_without_its_bridge_the_hybrid_is_its_gpt(large_library):
    text = "Die Regierung will mehr Schulen bauen."
    hybrid, gpt = (Translator(id_, library=large_library) for id_ in ("t5-gpt", "smollm2-360m"))
    assert (
        english(hybrid, text, decoding=Decoding(beam=1, bridge=0)).text
        == english(gpt, text, decoding=Decoding(beam=1), repair=False).text
    )


def test_the_chinese_hybrid_translates_aligns_and_copies(large_library):
    def translate(text):
        return Translator("bert-gpt", library=large_library).translate(
            text, source="zh", target="en"
        )

    sentence = translate("我爱吃苹果").segments[0].sentence
    assert regex.fullmatch(r"I (love|like) (eating |to eat )?apples\.?", sentence.text)
    source, target, strength = sentence.alignment
    apples = [sentence.text[a:b] for a, b in target].index("apples")
    assert sentence.source[slice(*source[strength[apples].argmax()])] == "苹果"
    text = translate("请把3份报告发到anna@example.org。我的朋友Przybilla住在上海。").text
    assert " anna@example.org" in text
    assert " Przybilla " in text


def test_other_pairs_go_by_way_of_english(large_library):
    translator = Translator(library=large_library)
    sentence = (
        translator.translate("Der Hund ist schwarz.", source="de", target="fr").segments[0].sentence
    )
    assert (sentence.via.text, sentence.text) == ("The dog is black.", "Le chien est noir.")
    assert (1, 1) in sentence.end_to_end().links()
    assert "cross" in translator.inspect(sentence).via.attention


def test_translations_of_a_word_land_together(large_library):
    model = large_library.load("minilm")
    places = word_map(
        model, ["苹果", "Apfel", "apple", "火车", "Zug", "train", "水", "Wasser", "water"]
    )
    nearest = np.linalg.norm(places[:, None] - places, axis=2).argsort()[:, :3]
    assert (nearest // 3 == np.arange(9)[:, None] // 3).all()
    assert (
        similarity(model, "Ich esse gern Äpfel.", "I like eating apples.")
        > 0.8
        > similarity(model, "Ich esse gern Äpfel.", "The bus is late.")
    )
