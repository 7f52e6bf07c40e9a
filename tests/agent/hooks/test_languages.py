"""The same notes, prompts and conversations come out alike in every language."""

import pytest

from helix.inject.lessons import asks
from tests.support.agent import Agent, shown
from tests.support.transcripts import Chat, entries_in
from tests.support.twins import TWINS


@pytest.fixture(params=TWINS)
def twin(request):
    return TWINS[request.param]


def given_for(reader, prompts):
    """The ids that each prompt brings, in a conversation of its own."""
    return {each: shown(Agent(reader, str(hash(each)))("prompt", prompt=each)) for each in prompts}


@pytest.mark.parametrize(
    ("language", "has_model"),
    [*((language, True) for language in TWINS), ("English", False), ("Chinese", False)],
)
def test_a_prompt_brings_the_note_that_it_names_and_others_bring_none(
    reader, note, user_home, language, has_model
):
    twin = TWINS[language]
    if not has_model:
        (user_home / ".helix-kb/config.toml").write_text('[embedding]\nmodel = "/no/such/folder"\n')
    ids = [note(text) for text in twin.notes]
    wanted = {prompt: [each] for prompt, each in zip(twin.prompts, ids, strict=False)}
    wanted |= {prompt: [] for prompt in twin.unrelated + twin.small_talk}
    assert given_for(reader, wanted) == wanted


def test_a_short_answer_is_kept_without_small_talk_and_apart_from_the_next_work(reader, twin):
    chat = Chat(reader).user(twin.question).agent(twin.answer)
    for said in twin.small_talk:
        chat.user(said).agent(twin.small_talk[0])
    first, second = chat.work(twin.prompts[1], twin.notes[1], "db/orders.py").episodes()
    assert (first.request, first.steering, first.afterwards) == (twin.question, (), ())
    assert (first.conclusion, second.conclusion) == (twin.answer, twin.notes[1])


def test_a_fix_that_the_user_refused_is_left_out_and_the_right_one_comes_back(reader, twin):
    Chat(reader).work(twin.question, twin.notes[1]).work(twin.refusal, twin.answer).feed()
    [entry] = entries_in(reader)
    assert entry.kind.steering == (twin.refusal,) and twin.notes[1] not in entry.text
    assert given_for(reader, [twin.question]) == {twin.question: [entry.id]}


def test_a_request_that_was_typed_before_and_a_correction_are_asked_about(agent, reader, twin):
    to_commit = twin.small_talk[2]
    Chat(reader).work().user(twin.unrelated[0]).agent("Done.").user(to_commit).agent("OK.").feed()
    assert agent("prompt", prompt=twin.prompts[1]) == agent("prompt", prompt=to_commit) == ""
    assert "Helix: if this" in agent("prompt", prompt=twin.refusal)
    assert asks.REQUEST in agent("prompt", prompt=twin.unrelated[0])


@pytest.mark.parametrize("prompt", ["修复parse_config的错误", "ｐａｒｓｅ＿ｃｏｎｆｉｇを直して"])
def test_a_name_counts_when_it_is_glued_to_other_letters(agent, note, prompt):
    wanted = note("调用parse_config之前必须设置时区")
    assert shown(agent("prompt", prompt=prompt)) == [wanted]


def test_a_note_comes_at_an_error_that_it_quotes(agent, note):
    wanted = note("出现无法连接到库存服务时，先启动代理")
    assert shown(agent.fail("python sync.py", "RuntimeError: 无法连接到库存服务")) == [wanted]
