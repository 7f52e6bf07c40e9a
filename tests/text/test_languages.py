"""No step that measures, compares or shortens prose treats it worse for not being English."""

import pytest

from helix.entry.entry import Entry
from helix.text.chatter import is_routine, objects
from helix.text.comparison import Comparison, compare, differ_in_subject
from helix.text.explanations import explains, is_receipt, without_middle
from helix.text.languages import is_foreign
from helix.text.prose import prose_length
from helix.transfer.feed.commits import explanation
from pipelines.capture.work import LEAST_FINDING
from pipelines.compress.extract import candidates
from pipelines.compress.headline import is_supported
from tests.support.twins import TWINS


def test_twins_come_out_alike_in_feeds_summaries_and_comparisons():
    for language, twin in TWINS.items():
        assert is_foreign(twin.answer) == (language != "English")
        assert explains(twin.answer) and not explains(twin.question), language
        assert explanation(f"{twin.question}\n\n{twin.answer}", ()), language
        assert not explanation(twin.unrelated[0], ()), language
        entry = Entry("shop", f"{twin.notes[0]}\n\n{twin.notes[3]}", 0)
        assert twin.notes[3] in [each.text for each in candidates([entry])]
        lifetime = twin.notes[2]
        assert compare(lifetime, lifetime.replace("30", "60")).conflict == '"30" became "60"'
        assert compare(lifetime, lifetime.rstrip(".。।")).same, language


@pytest.mark.parametrize(
    "answer",
    [
        "The import is slow because it opens a new connection for each line of the large file.",
        "导入慢是因为文件的每一行都要新建一次连接。",
        "ファイルの一行ごとに新しく接続しているため、取り込みが遅くなります。",
    ],
)
def test_an_answer_that_is_just_long_enough_in_english_is_so_in_translation(answer):
    assert explains(answer) and prose_length(answer) >= LEAST_FINDING


def test_english_with_a_foreign_word_or_two_is_english():
    assert not is_foreign('The label "保存" is cut off, and the workers die in the café')
    assert not is_foreign("Added retry logic. Bumped timeout.")


@pytest.mark.parametrize(
    ("older", "newer"),
    [
        ("批量插入订单时要使用事务", "批量插入订单时不要使用事务"),
        ("一括挿入ではトランザクションを使う", "一括挿入ではトランザクションを使わない"),
        ("В тестах используем общий кеш", "В тестах не используем общий кеш"),
        ("Wir nutzen den Cache in den Tests", "Wir nutzen den Cache nicht in den Tests"),
    ],
)
def test_a_denial_is_never_taken_for_a_repeat(older, newer):
    assert compare(older, newer) == compare(newer, older) == Comparison()


def test_two_subjects_with_one_wording_are_told_apart():
    assert differ_in_subject("订单服务的请求超时时间是30秒", "支付服务的请求超时时间是30秒")


def test_a_text_with_no_spaces_keeps_its_end_when_it_is_shortened():
    shortened = without_middle(f"请看日志{'很长的内容' * 100}为什么会失败？", 90)
    assert shortened.startswith("请看日志") and shortened.endswith("为什么会失败？")
    assert len(shortened) <= 90


@pytest.mark.parametrize("prompt", ["不要提交", "コミットしないで", "커밋하지 마", "не надо"])
def test_a_chore_that_is_forbidden_is_an_objection(prompt):
    assert objects(prompt)


@pytest.mark.parametrize("prompt", ["别名怎么配置", "不错", "non-blocking reads", "non null keys"])
def test_a_word_that_only_looks_like_a_refusal_is_none(prompt):
    assert not objects(prompt)


def test_a_receipt_and_a_chore_are_known_and_a_subject_in_their_letters_is_neither():
    assert is_receipt("完成了，所有测试都通过了。") and is_routine("把这些改动提交一下")
    assert not any(map(is_routine, ("会话", "性能", "请求", "在线支付", "もっとかんたんにして")))


def test_a_headline_in_any_script_may_reword_but_not_invent():
    notes = "调用parse_config之前必须设置时区。缓存30秒后过期。"
    assert is_supported("设置时区与parse_config", notes) and is_supported("缓存，设置时区", notes)
    assert not is_supported("设置时区与load_config", notes)
    assert is_supported("लॉगिन टोकनों की समाप्ति", TWINS["Hindi"].notes[2])
