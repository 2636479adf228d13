import pytest
from hypothesis import given
from hypothesis import strategies as st

from crossglass.inference.languages import language
from crossglass.inference.text.sentences import LONGEST, clauses, sentence_spans

WRAPPED = "Unser Nachbar hat am Wochenende alle seine alten Bücher an eine\nBibliothek im Nachbarort gegeben, weil er sie nicht mehr\nlesen wollte."


def split(text, code="en", **options):
    return [text[a:b] for a, b in sentence_spans(text, language(code), **options)]


@pytest.mark.parametrize(
    ("code", "sentences"),
    [
        (
            "en",
            ["Dr. Lee met Mr. J. R. Smith at 3.30 in the U.S. capital.", "Was it late?", "Yes!"],
        ),
        ("en", ['"Really?" he asked.', "She nodded."]),
        ("en", ["See https://example.org/a.B?c=1.", "Then call us."]),
        ("de", ["Sie wohnt seit dem 3. Mai im 12. Stock.", "Das sind z. B. ca. 40 Stufen."]),
        ("de", ["Er wurde 80.", "Dann zog er um."]),
        ("de", ["3. Oktober ist ein Feiertag."]),
        ("de", [WRAPPED]),
        ("fr", ["M. Dupont est là.", "Où allez-vous ?"]),
    ],
)
def test_boundaries(code, sentences):
    assert split(" ".join(sentences), code) == sentences


def test_chinese():
    assert split("今天涨了3.5%。你去吗？他说：“不去！”我们走吧。", "zh") == [
        "今天涨了3.5%。",
        "你去吗？",
        "他说：“不去！”",
        "我们走吧。",
    ]


def test_a_long_quotation_is_split_and_its_marks_stay_outside():
    assert split('"We left early. It was raining."') == ["We left early.", "It was raining."]


def test_marks_indents_and_emoji_stay_outside():
    text = "  - Milk\r\n\t2) Fresh bread 🥖 👩‍🍳\n> # Quoted\n- [x] Done\n🎉 Party"
    assert split(text) == ["Milk", "Fresh bread", "Quoted", "Done", "Party"]


@pytest.mark.parametrize(
    "lines",
    [
        ["apples", "pears", "plums"],
        [
            "Annual report of the regional water authority",
            "Minutes of the last meeting of the whole board",
            "Plans for the coming year and the one after it",
        ],
        ["Dear Ms Brown,", "thank you for the long letter that you sent us last week."],
    ],
)
def test_lists_are_not_joined(lines):
    assert split("\n".join(lines)) == lines


def test_lines_mode_never_joins():
    assert split(WRAPPED, "de", lines=True) == WRAPPED.split("\n")


def test_a_long_sentence_parts_at_clauses():
    pieces = split(", and ".join(["the farmer walked slowly down to the river"] * 30) + ".")
    assert all(len(piece) <= LONGEST and piece[-1] in ",." for piece in pieces)


@given(
    st.text(
        st.sampled_from(
            [*'ab Z.!?,"“”()\n\r\t-1。我', "😀", "\u2028", "\xad", "word ", "http://x.y/"]
        ).map(lambda s: s[0]),
        max_size=600,
    ),
    st.sampled_from(["en", "de", "zh"]),
)
def test_no_word_is_lost_or_taken_twice(text, code):
    at, between = 0, ""
    for start, end in sentence_spans(text, language(code)):
        assert at <= start < end <= len(text)
        between, at = between + text[at:start], end
    assert not set(between + text[at:]) & set("Zwh我")


@pytest.mark.parametrize("longest", range(8, 24))
def test_unspaced_text_is_never_parted_within_a_number_or_a_latin_word(longest):
    text = "他因发明LED而成为2014年诺贝尔奖得主并得到3.5万元奖金"
    pieces = [text[start:end] for start, end in clauses(text, longest)]
    assert "".join(pieces) == text
    assert all(any(part in piece for piece in pieces) for part in ("LED", "2014年", "3.5万"))
