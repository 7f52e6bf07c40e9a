import io
import json

from helix.clients.codex import transcript as codex
from helix.clients.gemini import transcript as gemini

TYPED = "Make /users/<user_id> show <router-link>a link</router-link> for vector<size_t>"


def test_markup_that_the_user_typed_stays_and_a_clients_notice_goes():
    assert gemini.own_words(f"{TYPED}\n<hook_context>notes</hook_context>") == TYPED
    message = f"<environment_context>bash</environment_context>{TYPED}"
    row = {"type": "event_msg", "payload": {"type": "user_message", "message": message}}
    [exchange] = codex.read_transcript(io.BytesIO(f"{json.dumps(row)}\n".encode())).exchanges
    assert exchange.prompt == TYPED
