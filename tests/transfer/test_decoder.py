import gzip
import os
import random

import pytest

from helix.errors import HelixError
from helix.limits import FILE_BYTES, MIB
from helix.transfer.decoder import read_text
from tests.support.processes import helix

TEXT = "Le café coûte 3 €, “vraiment”.\nDie Größe ändert sich nicht.\n"


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
def test_text_reads_the_same_however_it_was_saved(tmp_path, encoding, line_end):
    data = TEXT.replace("\n", line_end).encode(encoding)
    (tmp_path / "plain").write_bytes(data)
    (tmp_path / "packed").write_bytes(gzip.compress(data))
    assert read_text(str(tmp_path / "plain")) == read_text(str(tmp_path / "packed")) == TEXT


@pytest.mark.parametrize(
    "text", ["café", "It’s fine", "naïve – but ok", '{"text": "Größe"}', "5 €"]
)
def test_a_short_windows_text_is_not_taken_for_another_code_page(tmp_path, text):
    (tmp_path / "file").write_bytes(text.encode("cp1252"))
    assert read_text(str(tmp_path / "file")) == text


def test_another_scripts_code_page_is_recognised(tmp_path):
    text = "Адрес доставки может содержать кириллицу, и принтеру нужен другой шрифт."
    (tmp_path / "file").write_bytes(text.encode("cp1251"))
    assert read_text(str(tmp_path / "file")) == text


def test_a_stray_byte_is_never_misread_in_silence(tmp_path):
    (path := tmp_path / "file").write_bytes(TEXT.encode() + b"\x92 and so on")
    notices = []
    assert read_text(str(path), notices=notices).startswith(TEXT) or "--encoding" in notices[0]
    with pytest.raises(HelixError, match=f"is not utf-8, at byte {len(TEXT.encode())}"):
        read_text(str(path), "utf-8")


@pytest.mark.parametrize("end", [b"\0", "é".encode()[:1]])
def test_a_damaged_end_spoils_no_other_letter(tmp_path, end):
    (tmp_path / "file").write_bytes(TEXT.encode() + end)
    assert read_text(str(tmp_path / "file")).startswith(TEXT)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (random.Random(1).randbytes(4_000), "binary"),
        (b"\0" * 4_000, "binary"),
        (gzip.compress(TEXT.encode())[:-12], "damaged gzip"),
        (gzip.compress(b" " * MIB) * (FILE_BYTES // MIB + 1), "unpacks to more than 256 MiB"),
    ],
    ids=["noise", "zeros", "cut short", "bomb"],
)
def test_what_is_not_text_is_refused(tmp_path, data, cause):
    (tmp_path / "file").write_bytes(data)
    with pytest.raises(HelixError, match=cause):
        read_text(str(tmp_path / "file"))


def test_a_huge_file_a_pipe_and_a_missing_file_are_refused_unread(tmp_path):
    (tmp_path / "huge").touch()
    os.truncate(tmp_path / "huge", FILE_BYTES + 1)
    os.mkfifo(tmp_path / "fifo")
    for name, cause in {"huge": "256 MiB", "fifo": "is a pipe", "gone": "No such file"}.items():
        with pytest.raises(HelixError, match=cause):
            read_text(str(tmp_path / name))


POLISH = "Płatności są zaokrąglane w dół, a kwoty są w groszach."


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (POLISH, "cp1250"),
        (POLISH, "iso-8859-2"),
        ('<meta charset="iso-8859-5">привет', "iso-8859-5"),
        ("BM25 ranks the notes → and is no bitmap", "utf-8"),
        ("\x1b[31merror\x1b[0m: it failed", "utf-8"),
        pytest.param("plain text\n" * 30_000 + "Größe", "utf-8", id="far in"),
    ],
)
def test_a_file_is_read_as_it_was_written(tmp_path, text, encoding):
    (tmp_path / "file").write_bytes(text.encode(encoding))
    assert read_text(str(tmp_path / "file")) == text


@pytest.mark.parametrize("command", ["feed", "import"])
def test_a_guessed_code_page_is_named_and_the_option_settles_it(project, command):
    (project / "note.md").write_bytes("Æble på ø".encode("mac-roman"))
    assert "give --encoding" in helix(command, "note.md", "--dir", "guessed").stderr
    assert "--encoding" not in helix(command, "note.md", "--encoding", "mac-roman").stderr
    assert "Æble på ø" in helix("export").stdout
    wrong = helix(command, "note.md", "--encoding", "utf-8", check=False)
    assert wrong.returncode and "is not utf-8, at byte 0" in wrong.stderr
    for name in ("klingon", "base64"):
        assert "is no encoding" in helix(command, "note.md", "--encoding", name, check=False).stderr
