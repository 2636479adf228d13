import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from crossglass.inference import CrossglassError, Glossary, Pair, Term
from crossglass.inference.errors import InputError
from crossglass.inference.store.database import Past, Store
from crossglass.inference.store.tables import glossary_csv, read_glossary, to_csv


def past(source, text="x"):
    return Past("en-de", "t5-small", source, text, [[0, len(source), 0, len(text)]])


def on_disk(folder):
    return b"".join(path.read_bytes() for path in folder.iterdir())


def test_search_finds_words_in_any_case_and_script(tmp_path):
    store = Store(tmp_path)
    for entry in past("Apples", "ÄPFEL"), past("100% sure"), past("我爱吃苹果"):
        store.remember(entry)
    found = [
        [entry.source for entry in store.search(words)]
        for words in ("äpfel apples", "%", "苹果", "'; DROP")
    ]
    assert found == [["Apples"], ["100% sure"], ["我爱吃苹果"], []]


def test_erasing_leaves_nothing_on_disk(tmp_path):
    store = Store(tmp_path)
    first = store.remember(past("zebra " * 3000))
    store.remember(past("walrus"))
    store.set({"draft": "narwhal"})
    store.forget([first])
    assert b"zebra" not in on_disk(tmp_path)
    assert b"walrus" in on_disk(tmp_path)
    store.forget()
    assert b"walrus" not in on_disk(tmp_path)
    assert b"narwhal" not in on_disk(tmp_path)


def test_switched_off_in_one_copy_no_copy_writes_text(tmp_path):
    one, other = Store(tmp_path), Store(tmp_path)
    one.set({"draft": "narwhal"})
    one.set({"history": False})
    other.set({"draft": "walrus", "theme": "dark"})
    assert other.remember(past("walrus")) is None
    assert other.settings() == {"history": False, "theme": "dark"}
    assert b"walrus" not in on_disk(tmp_path)
    assert b"narwhal" not in on_disk(tmp_path)


def test_copies_writing_at_once_lose_nothing(tmp_path):
    def work(n):
        Store(tmp_path).remember(past(f"text {n}"))
        Store(tmp_path).change_glossary([], [Term(f"term {n}")])

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(20)))
    assert len(Store(tmp_path).search()) == len(Store(tmp_path).glossary().terms) == 20


def test_a_newer_format_is_left_alone(tmp_path):
    with closing(sqlite3.connect(tmp_path / "crossglass.db")) as db:
        db.execute("PRAGMA user_version = 99")
    before = on_disk(tmp_path)
    with pytest.raises(CrossglassError, match="newer"):
        Store(tmp_path).set({"theme": "dark"})
    assert on_disk(tmp_path) == before


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ('door,Tür\n"Smith, Inc.",\n', "utf-8"),
        ("sep=;\r\nSource;Target;Note\r\ndoor;Tür;wooden\r\n;;\r\nSmith, Inc.;;\r\n", "cp1252"),
        ("Our terms\t\n\nGerman\tEnglish\nTür\t door \n\tSmith, Inc.\n", "utf-16"),
        (',door,Tür\n,"Smith, Inc."\n', "utf-8-sig"),
    ],
)
def test_glossaries_as_spreadsheets_save_them(tmp_path, text, encoding):
    (path := tmp_path / "terms.csv").write_bytes(text.encode(encoding))
    assert [term[:2] for term in read_glossary(path, Pair.of("en", "de")).terms] == [
        ("door", "Tür"),
        ("Smith, Inc.", ""),
    ]


def test_a_contradiction_names_its_line(tmp_path):
    (path := tmp_path / "terms.csv").write_text("a,b\nc,d\na,e\n")
    with pytest.raises(InputError, match="Line 3"):
        read_glossary(path)


def test_exports_stay_text_and_read_back(tmp_path):
    assert to_csv([["=1+1", "@x", -2]]).decode("utf-8-sig") == "'=1+1,'@x,-2\r\n"
    glossary = Glossary.of([("=SUM(A1)", "-dash", "en-de"), ("'=quoted", "", "")])
    (path := tmp_path / "terms.csv").write_bytes(glossary_csv(glossary))
    assert read_glossary(path) == glossary
