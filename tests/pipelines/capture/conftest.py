import pytest

from tests.support.transcripts import Chat


@pytest.fixture
def chat(reader):
    return Chat(reader)
