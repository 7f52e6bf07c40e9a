import pytest

from tests.support.transcripts import Chat


@pytest.fixture
def chat(memory):
    return Chat(memory)
