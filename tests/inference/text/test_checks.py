import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crossglass.inference import Glossary, Pair
from crossglass.inference.alignment.aligner import Alignment
from crossglass.inference.alignment.words import word_spans
from crossglass.inference.text.checks import check
from crossglass.inference.text.chrf import chrf
from crossglass.inference.text.detect import detect
from crossglass.inference.text.prepare import prepare, restore
from crossglass.inference.text.rewrite import Rewrite

EN_DE = Pair.of("en", "de")


def kinds(source, target, pair="en-de"):
    given_, made = word_spans(source), word_spans(target)
    alignment = Alignment(given_, made, np.eye(len(made), len(given_)))
    tokens = np.array([(n, n + 3) for n in range(0, len(source), 3)])
    return {flag.kind for flag in check(source, target, Pair.parse(pair), alignment, tokens, [])}


@pytest.mark.parametrize(
    ("pair", "source", "target"),
    [
        ("en-de", "It costs 1,250,000.50 now.", "Es kostet jetzt 1.250.000,50."),
        ("en-fr", "We sold 12,000 of them.", "Nous en avons vendu 12 000."),
        ("en-de", "Come at 5 pm.", "Kommen Sie um 17 Uhr."),
        ("en-de", "I have 3 cats.", "Ich habe drei Katzen."),
        ("de-en", "Bis zum 04.03.2021.", "Until March 4, 2021."),
        ("de-en", "Es waren dreiundzwanzig.", "There were 23 of them."),
        ("zh-en", "有3.5万人。", "There are 35,000 people."),
        (
            "zh-en",
            "花了2万亿，有3千万人，400多万本。",
            "It took 2 trillion, 30 million people, 4 million books.",
        ),
        ("en-zh", "It has 3.5 million people.", "它有350万人。"),
        ("de-en", "Jetzt hat Peter Hunger.", "Now is Peter hungry."),
        ("zh-en", "我用iPhone打电话。", "I make calls on my IPHONE."),
        ("en-de", "No, no, no, no!", "Nein, nein, nein, nein!"),
    ],
)
def test_sound_translations_are_not_flagged(pair, source, target):
    assert kinds(source, target, pair) == set()


@pytest.mark.parametrize(
    ("kind", "source", "target"),
    [
        ("number", "It rose by 3.5 points.", "Es stieg um 35 Punkte."),
        ("number", "It rose by 2.05 points.", "Es stieg um 2,5 Punkte."),
        ("number", "He was born in 1987.", "Er wurde 1978 geboren."),
        ("number", "Pay 40 now and 40 later.", "Zahlen Sie jetzt 40 und später."),
        ("number", "He was born here.", "Er wurde 1978 hier geboren."),
        ("loop", "He went to the town.", "Er ging in die Stadt in die Stadt."),
        ("name", "We met Jolanda Przybilla", "Wir trafen Jolanda"),
        ("loop", "Great.", "Tollllllllll."),
        (
            "untranslated",
            "The children were playing outside.",
            "The children were playing outside.",
        ),
        (
            "uncovered",
            "She came home late, and then she cooked dinner for the whole family.",
            "Sie kam spät heim.",
        ),
    ],
)
def test_faults_are_found(kind, source, target):
    assert kinds(source, target) == {kind}


def round_trip(source, answer, pair=EN_DE, terms=()):
    prepared = prepare(source, pair.source, lambda _: [], Glossary.of(terms))
    output = prepared.text if answer is None else answer
    return prepared, Rewrite(output, restore(prepared, output, pair)[0]).text


@pytest.mark.parametrize(
    "fixed",
    [
        "https://a.example/x_(y)?q=1&r=%20",
        "jo.müller+x@mail.example.de",
        r"C:\Program Files\App\run.exe",
        "/etc/app/my.conf",
        "~/notes",
        "report-v2.pdf",
        "{{ user.name }}",
        "%1$s",
        "${HOME}",
        "max_line_length",
        "getUserName",
        "AB-20931",
        "7f3a9c21",
        "--dry-run",
        "@maria",
        "<|im_end|>",
        "`x = 1`",
        "👨‍👩‍👧",
        "🇩🇪",
        "m²",
        "Łódź",
        "привет",
    ],
)
def test_fixed_text_is_hidden_from_the_model_and_comes_back(fixed):
    prepared, text = round_trip(f"Look at {fixed}, please.", "Sieh dir X1 an, bitte.")
    assert prepared.text == "Look at X1, please."
    assert text == f"Sieh dir {fixed} an, bitte."


@pytest.mark.parametrize(
    "text",
    [
        "In the 1990s, 20% and/or 5km were A4 size, e.g. in the U.S.",
        "It's 50%s own 3rd café at 10:30.",
    ],
)
def test_ordinary_text_is_left_to_the_model(text):
    assert round_trip(text, None)[0].text == text


def test_a_stand_in_is_never_a_name_in_the_text():
    assert round_trip("The X1 is at a@b.org.", None)[1] == "The X1 is at a@b.org."


def test_a_copied_thousands_mark_is_localised():
    assert round_trip("Pay 1,500 euros.", "Zahle 1,500 Euro.")[1] == "Zahle 1.500 Euro."


def test_chinese_output_gets_chinese_punctuation():
    assert (
        round_trip("Yes, 3.5 is fine.", "是的,3.5 很好.", Pair.of("en", "zh"))[1]
        == "是的，3.5 很好。"
    )


def test_glossary_takes_whole_words_longest_first_and_minds_capitals():
    glossary = Glossary.of(
        [("cloud", "Cloud"), ("cloud drive", "Netzlaufwerk"), ("Apple",), ("苹果", "Apfel")]
    )
    text = "Cloud  drive, clouds, an apple, Apple, 吃苹果"
    assert [(text[a:b], new) for a, b, new in glossary.find(text)] == [
        ("Cloud  drive", "Netzlaufwerk"),
        ("Apple", "Apple"),
        ("苹果", "Apfel"),
    ]


@given(st.text(min_size=1, max_size=60))
def test_every_place_in_the_models_text_maps_into_the_users(text):
    prepared = round_trip(text, None)[0]
    spans = prepared.to_source(
        np.array([[n, n + 1] for n in range(len(prepared.text))], int).reshape(-1, 2)
    )
    assert ((spans[:, 0] >= 0) & (spans[:, 0] < spans[:, 1]) & (spans[:, 1] <= len(text))).all()
    assert (np.diff(spans[:, 0]) >= 0).all()


def test_chrf_agrees_with_sacrebleu():
    assert chrf(
        ["The cat sat on a mat.", "Hi"], ["The cat is on the mat.", "Hello"]
    ) == pytest.approx(33.617, abs=1e-3)


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("Wir gehen heute Abend ins Kino.", "de"),
        ("THE SHOP IS CLOSED ON SUNDAY", "en"),
        ("我爱吃苹果", "zh"),
        ("我愛吃蘋果", "zh_Hant"),
        ("私は学生です。今日は暑いです。", "ja"),
        ("Hotel", None),
        ("12345 https://example.org/the-long-way", None),
    ],
)
def test_language_detection_says_nothing_when_unsure(text, code):
    assert getattr(detect(text), "code", None) == code


def test_a_latin_name_in_chinese_is_set_apart_checked_and_can_be_fixed():
    text, chinese = "我的朋友Przybilla住在上海。", Pair.parse("zh-en").source
    assert kinds(text, "My friend Priscilla lives in Shanghai.", "zh-en") == {"name"}
    spaced = prepare(text, chinese, lambda _: [], Glossary(), space_latin=True)
    assert spaced.text == "我的朋友 Przybilla 住在上海。"
    assert spaced.to_source(np.array([[5, 14]])).tolist() == [[4, 13]]
    fixed = prepare(text, chinese, lambda _: [], Glossary(), fix_names=["Przybilla"])
    assert (fixed.text, fixed.stand_ins[0].text) == ("我的朋友X1住在上海。", "Przybilla")


def test_the_same_digits_on_another_scale_are_a_changed_number():
    assert kinds("我有3.5万元。", "I have 3.5 million yuan.", "zh-en") == {"number"}
    assert kinds("I have 3.5 million yuan.", "我有3.5万元。", "en-zh") == {"number"}
    chinese = Pair.parse("zh-en").source
    fixed = prepare("我有3.5万元。", chinese, lambda _: [], Glossary(), fix_numbers=True)
    assert (fixed.text, fixed.stand_ins[0].text) == ("我有X1元。", "35,000")


def test_full_width_letters_and_digits_reach_the_model_as_plain_ones():
    chinese = Pair.parse("zh-en").source
    assert prepare("ＡＢ公司有３５人", chinese, lambda _: [], Glossary()).text == "AB公司有35人"
