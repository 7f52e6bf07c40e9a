import pytest

from helix.text.prose import (
    prose_length,
    split_at_fences,
    split_sentences,
    without_code,
    word_count,
)


def code_in(text):
    return [(part.language, part.text.strip()) for part in split_at_fences(text) if part.is_code]


@pytest.mark.parametrize(
    ("text", "language", "code"),
    [
        ("Before\n```c++ title=x\nrun()\n```\nafter", "c++", "run()"),
        ("Before\r\n```\r\nrun()\r\n```\r\nafter", "", "run()"),
        ("Before\n  ~~~ sh\n  run()\n  ~~~~\nafter", "sh", "run()"),
        ("Before\n````md\n```\nrun()\n```\n````\nafter", "md", "```\nrun()\n```"),
        ("Before\n~~~\n```\n~~~\nafter", "", "```"),
        ('Before\n```\ntext.split("```")\n```\nafter', "", 'text.split("```")'),
        ("Before ```py\nrun()```\nafter", "py", "run()"),
        ("Before ```\nrun()\n``` after", "", "run()"),
    ],
)
def test_code_is_parted_from_the_prose_around_it(text, language, code):
    assert code_in(text) == [(language, code)]
    assert without_code(text).split() == ["Before", "after"]


def test_a_fence_that_is_never_closed_runs_to_the_end():
    assert code_in("Before\n```\none\n\ntwo") == [("", "one\n\ntwo")]


@pytest.mark.parametrize(
    "text", ["Run ```make test```\nfirst.", "```make```\nfirst.", "Put it in ``` fences.\nAlways."]
)
def test_backticks_within_a_sentence_open_no_block(text):
    assert without_code(text) == text


@pytest.mark.parametrize(
    "sentences",
    [
        ["缓存会过期。", "真的吗？！", "他说「好。」然后走了。"],
        ["缓存会过期!", "请看config.py的第3.5节。"],
        ["कैश समाप्त हो जाता है।", "फिर से लॉगिन करें।"],
        ["Кеш живёт час, т.е. недолго.", "Войдите снова."],
        ["هل انتهت الجلسة؟", "سجل الدخول."],
    ],
)
def test_a_sentence_ends_at_the_stop_of_its_own_script(sentences):
    joint = "" if "缓存" in sentences[0] else " "
    assert split_sentences(joint.join(sentences)) == sentences


@pytest.mark.parametrize(
    "twin",
    [
        "修改数据库结构之前，一定要先运行全部测试。",
        "データベースの構造を変更する前に、必ず全テストを実行する。",
        "데이터베이스 구조를 바꾸기 전에 항상 모든 테스트를 실행한다.",
        "ต้องรันการทดสอบทั้งหมดก่อนแก้ไขโครงสร้างฐานข้อมูลเสมอ",
        "Всегда запускайте все тесты перед изменением схемы базы данных.",
        "डेटाबेस की संरचना बदलने से पहले हमेशा सभी टेस्ट चलाएँ।",
    ],
)
def test_a_sentence_measures_about_the_same_in_every_script(twin):
    english = "Always run all the tests before you change the database schema."
    assert word_count(twin) == pytest.approx(word_count(english), rel=0.3)
    assert prose_length(twin) == pytest.approx(prose_length(english), rel=0.3)


def test_a_name_that_is_glued_to_other_letters_is_a_word_and_punctuation_is_none():
    assert [word_count(text) for text in ("修复parse_config错误。", "a — b", "")] == [3, 2, 0]
