import pytest

from helix.text.prose import split_at_fences, without_code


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
