"""Text files, the limits, and the process in which other kinds are converted."""

import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from consensus.base.refusal import Refusal
from consensus.base.text import decode
from consensus.uploads import sandbox
from consensus.uploads.documents import read_document
from tests.files import pdf, run, word_file, words, zipped


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("The budget is £5,000 for the year.", "cp1252"),
        ("Le père de Molière était-il à Paris?", "cp1252"),
        ("São Paulo é maior que Brasília?", "cp1252"),
        ("Czy Łódź jest większa niż Kraków?", "cp1250"),
        ("Вода кипит при ста градусах.", "cp1251"),
        ("東京は日本の首都ですか？", "cp932"),
        ("北京是中国的首都吗？", "gbk"),
        pytest.param("Plain. " * 50_000 + "é", "utf-8", id="late accent"),
        ('<meta charset="windows-1252">café', "utf-8"),
        ("", "utf-8"),
    ],
)
def test_short_text_is_read_in_the_encoding_that_it_was_saved_in(text, encoding):
    assert decode(text.encode(encoding), "a.txt") == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_reads_the_same_however_it_was_saved(encoding):
    text = "Le café coûte 3 € à Paris, et la crème brûlée est très chère.\nC’est déjà payé."
    assert read_document(
        "C:\\Users\\x\\a.md", text.replace("\n", "\r\n").encode(encoding)
    ).model_dump() == {"name": "a.md", "text": text}


def swollen(piece, megabytes):
    return word_file(piece * (megabytes * 10**6 // len(piece)))


ODF = {"META-INF/manifest.xml": "<manifest/>", "styles.xml": "<styles/>"}


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("a.pdf", lambda: pdf(words("Text"), password="x"), "password"),
        ("a.pdf", lambda: pdf(words("Text"))[:200], "damaged"),
        ("a.docx", lambda: b"PK\x03\x04 broken", "damaged"),
        ("a.docx", lambda: word_file("<w:p>"), "damaged"),
        ("a.docx", lambda: word_file("<w:p/>", footer=f"<w:p>{run('1')}</w:p>"), "no text.*as PDF"),
        ("a.docx", lambda: word_file("<w:altChunk/>"), "embedded documents are not read"),
        ("a.html", lambda: b"<script>draw()</script>", "If a script draws the page"),
        ("a.docx", lambda: zipped({"word/a": bytes(101_000_000)}), "unpacks to more than 100 MB"),
        ("a.docx", lambda: swollen(f"<w:p>{run('Some words. ')}</w:p>", 98), "1,000,000 char"),
        ("a.docx", lambda: swollen("<w:p/>", 40), "5,000,000 pieces of formatting"),
        ("a.rtf", lambda: rb"{\rtf1 Cut {\b short", "damaged"),
        ("a.rtf", lambda: rb"{\rtf1 " + b"word " * 200_001 + b"}", "1,000,000 characters"),
        ("a.html", lambda: b"<p>Some few words.</p>" * 150_000, "1,000,000 characters"),
        ("a.html", lambda: b"<font>a" * 3000, "nested too deeply"),
        ("a.ods", lambda: zipped(ODF | {"content.xml": "<sheet/>"}), "Save it as XLSX"),
        ("a.zip", lambda: zipped({"a.txt": "Text"}), "is a ZIP archive"),
        ("a.doc", lambda: b"\xd0\xcf\x11\xe0", "old Office"),
        ("a.bin", lambda: b"\x7fELF" + bytes(range(256)) * 4, "not .*text"),
        ("a.txt", lambda: b" \n", "is empty"),
        ("a.txt", lambda: b"word " * 200_001, "1,000,000 characters"),
        ("a.txt", lambda: bytes(25_000_001), "25 MB"),
    ],
)
def test_a_file_that_cannot_be_read_whole_names_the_cause(name, make, cause):
    with pytest.raises(Refusal, match=cause):
        read_document(name, make())


def test_a_log_full_of_colour_codes_is_text():
    log = "\x1b[31mFAIL\x1b[0m\n" * 50
    assert read_document("build.log", log.encode()).text == log.strip()


def test_the_content_decides_the_kind_but_markup_under_another_name_is_source_code():
    page = b"<!DOCTYPE html><p>Open"
    assert read_document("export.doc", page).text == "Open"
    assert read_document("letter.doc", rb"{\rtf1 Open}").text == "Open"
    assert read_document("page.html.txt", page).text == page.decode()


def test_many_pdfs_are_read_at_once():
    files = [pdf(words(f"File {number}")) for number in range(6)]
    with ThreadPoolExecutor(6) as pool:
        texts = pool.map(lambda data: read_document("a.pdf", data).text, files)
    assert list(texts) == [f"File {number}" for number in range(6)]


def test_a_conversion_has_a_time_limit(monkeypatch):
    monkeypatch.setattr(sandbox, "MOST_SECONDS", 0)
    with pytest.raises(Refusal, match="seconds to read"):
        read_document("a.html", b"<p>Open")


def test_a_conversion_has_a_memory_limit(monkeypatch):
    monkeypatch.setattr(sandbox, "MOST_MEMORY", 100_000_000)
    with pytest.raises(Refusal, match="memory"):
        read_document("a.html", b"<p><i>a</i> b</p>" * 200_000)


def test_a_conversion_is_given_no_key(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "secret")
    given, start = {}, subprocess.run
    monkeypatch.setattr(subprocess, "run", lambda *a, **k: given.update(k["env"]) or start(*a, **k))
    assert read_document("a.pdf", pdf(words("Text"))).text == "Text"
    assert given and "secret" not in given.values()
