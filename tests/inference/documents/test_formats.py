import io
import zipfile

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from crossglass.inference import documents
from crossglass.inference.documents import docx as docx_format
from crossglass.inference.documents import open_document
from crossglass.inference.errors import InputError


@pytest.fixture
def through(t5, tmp_path):
    def run(name, content):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        document = open_document(path)
        data = document.render(
            t5.translate(document.text, source="en", target="de", lines=document.lines)
        )
        return data if name.endswith(".docx") else data.decode("utf-8-sig")

    return run


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (text, encoding)
        for text, old in [("Die Tür ist zu – „schön“.\r\n", "cp1252"), ("我爱吃苹果。\r\n", "gbk")]
        for encoding in ("utf-8", "utf-8-sig", "utf-16", old)
    ],
)
def test_every_usual_encoding_reads_the_same(tmp_path, text, encoding):
    (path := tmp_path / "a.txt").write_bytes(text.encode(encoding))
    assert open_document(path).text == text


def test_the_encoding_can_be_overruled(tmp_path):
    (path := tmp_path / "a.txt").write_bytes("да".encode("koi8-r"))
    assert open_document(path, "koi8-r").text == "да"


def test_markdown(through):
    fixed = (
        "---\ntitle: The dog\n---\n",
        "\n```py\nprint('the dog')\n```\n\n    the cat\n\n[site]: https://example.org/dog\n",
    )
    body = '# The *red* house\n\n- [ ] The [black dog](a_b.md "T") has `the key`.\n\n| The cat | 5\\|6 |\n|---|---|\n| `a` | The **book** |\n'
    wanted = '# Das *rote* Haus\n\n- [ ] Der [schwarze Hund](a_b.md "T") hat `the key`.\n\n| Die Katze | 5\\|6 |\n|---|---|\n| `a` | Das **Buch** |\n'
    assert through("a.md", body.join(fixed)) == wanted.join(fixed)


def test_markdown_reference_link_keeps_its_address(through):
    assert (
        through("a.md", "The [dog] is black.\r\n\r\n[dog]: /x\r\n")
        == "Der [Hund][dog] ist schwarz.\r\n\r\n[dog]: /x\r\n"
    )


def test_html(through):
    frame = "<!DOCTYPE html>\n<HTML><script>if (a<b) say('the dog')</script><!-- the cat --><pre>The dog</pre>\n<p CLASS=x>\n  {}\n</p><p translate=no>The cat</p>"
    source = 'I have <b>read</b> the <a href="?a=1&amp;b=2">red\nbook</a>.<br>The <code>a &lt; b</code> is new.'
    result = through("a.html", frame.format(source))
    assert result == frame.format(
        'Ich habe das <a href="?a=1&amp;b=2">rote Buch</a> <b>gelesen</b>.<br>Der <code>a &lt; b</code> ist neu.'
    )


def test_html_says_that_it_is_now_utf8(through):
    source = '<meta charset="windows-1252"><p>The café is big.</p>'.encode("cp1252")
    assert through("a.html", source) == '<meta charset="utf-8"><p>Das Café ist groß.</p>'


@pytest.mark.parametrize(
    ("name", "frame"),
    [
        (
            "a.srt",
            "1\r\n00:00:01,000 --> 00:00:02,000\r\n{}\r\n\r\n2\r\n00:00:02,100 --> 00:00:04,000\r\n{}\r\n\r\n3\r\n00:00:09,000 --> 00:00:10,000\r\n- <i>{}</i>\r\n",
        ),
        (
            "a.vtt",
            "WEBVTT\n\nNOTE the dog\n\nintro\n00:01.000 --> 00:02.000 align:start\n<v Ann>{}\n\n00:02.100 --> 00:04.000\n{}\n\n00:09.000 --> 00:10.000\n<c.loud>{}</c>\n",
        ),
    ],
)
def test_a_sentence_across_cues_is_translated_whole(through, name, frame):
    result = through(name, frame.format("I have never read", "this book.", "Good evening."))
    assert result == frame.format("Ich habe dieses Buch", "nie gelesen.", "Guten Abend.")


def word_file():
    made = docx.Document()
    paragraph = made.add_paragraph("I have ")
    paragraph.add_run("re").bold = True
    paragraph._p.append(parse_xml(f'<w:bookmarkStart {nsdecls("w")} w:id="1" w:name="here"/>'))
    paragraph.add_run("ad").bold = True
    paragraph.add_run(" the ")
    paragraph._p.append(
        parse_xml(
            f'<w:hyperlink {nsdecls("w")} w:anchor="here"><w:r><w:t>red book</w:t></w:r></w:hyperlink>'
        )
    )
    paragraph.add_run(".")
    paragraph._p.append(parse_xml(f'<w:r {nsdecls("w")}><w:footnoteReference w:id="2"/></w:r>'))
    made.add_table(1, 1).cell(0, 0).text = "The cat\tThe dog"
    made.sections[0].header.paragraphs[0].text = "Good evening"
    made.sections[0].footer.paragraphs[0].text = "The house"
    notes = f'<w:footnotes {nsdecls("w")}><w:footnote w:id="2"><w:p><w:r><w:footnoteRef/></w:r><w:r><w:t>The book is old.</w:t></w:r></w:p></w:footnote></w:footnotes>'
    part = docx.opc.part.Part(
        docx.opc.packuri.PackURI("/word/footnotes.xml"),
        docx.opc.constants.CONTENT_TYPE.WML_FOOTNOTES,
        notes.encode(),
        made.part.package,
    )
    made.part.relate_to(part, docx.opc.constants.RELATIONSHIP_TYPE.FOOTNOTES)
    made.save(out := io.BytesIO())
    return out.getvalue()


def test_docx(through):
    data = io.BytesIO(through("a.docx", word_file()))
    result = docx.Document(data)
    paragraph, section = result.paragraphs[0], result.sections[0]
    assert paragraph.text == "Ich habe das rote Buch gelesen."
    assert [run.text for run in paragraph.runs if run.bold] == ["gelesen"]
    assert [(link.text, link.fragment) for link in paragraph.hyperlinks] == [("rote Buch", "here")]
    assert (
        paragraph._p.xml.count("<w:bookmarkStart")
        == paragraph._p.xml.count("<w:footnoteReference")
        == 1
    )
    assert result.tables[0].cell(0, 0).text == "Die Katze\tDer Hund"
    assert [part.paragraphs[0].text for part in (section.header, section.footer)] == [
        "Guten Abend",
        "Das Haus",
    ]
    assert b"Das Buch ist alt." in zipfile.ZipFile(data).read("word/footnotes.xml")


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.docx", b"PK\3\4 cut", "not an intact Word document"),
        ("a.docx", b"\xd0\xcf\x11\xe0", "password"),
        ("a.pdf", b"%PDF-1.4", "not supported"),
        ("a.txt", bytes(range(256)) * 4, "not a text file"),
        ("a.srt", b"Just some words.", "no timing lines"),
        ("a.srt", b"1\n00:00:01,000 --> soon\nHello\n", "Line 2"),
    ],
)
def test_a_bad_file_names_its_cause(tmp_path, name, data, cause):
    (path := tmp_path / name).write_bytes(data)
    with pytest.raises(InputError, match=cause):
        open_document(path)


@pytest.mark.parametrize(
    ("module", "limit"), [(documents, "MOST_BYTES"), (docx_format, "MOST_XML")]
)
def test_limits(tmp_path, monkeypatch, module, limit):
    (path := tmp_path / "a.docx").write_bytes(word_file())
    monkeypatch.setattr(module, limit, 1000)
    with pytest.raises(InputError, match="limit"):
        open_document(path)


def test_the_source_is_never_overwritten(t5, tmp_path):
    (path := tmp_path / "a.txt").write_text("Hello.")
    (tmp_path / "same.txt").hardlink_to(path)
    with pytest.raises(InputError, match="is the source"):
        open_document(path).save(
            t5.translate("Hello.", source="en", target="de"), tmp_path / "same.txt"
        )
    assert path.read_text() == "Hello."
