import json
import time
from contextvars import copy_context
from threading import Event

import pytest

import bioner_core
from bioner_core import BionerError, BionerWarning
from bioner_core.curation import tagging
from bioner_core.curation.workspace import Workspace, back_up
from bioner_core.models import chat_client
from tests import toy
from tests.curation.helpers import add
from tests.local_server import chat_server, serving

KEY = "sk-never-shown"
pytestmark = pytest.mark.filterwarnings("ignore::bioner_core.BionerWarning")


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr(chat_client, "_FIRST_WAIT_SECONDS", 0)
    monkeypatch.setenv(chat_client.KEY_VARIABLE, KEY)


def reply(content, **choice):
    return 200, json.dumps({"choices": [{"message": {"content": content}, **choice}]}).encode()


def test_a_served_model_tags_and_says_that_the_text_leaves():
    with chat_server("<think>Gene: [Zinc]</think>Chemical: [Zinc] helps.") as (address, requests):
        with pytest.warns(BionerWarning, match=f"sent to {address}"):
            tagger = bioner_core.load(f"tiny@{address}")
        assert toy.mentions_found(tagger, "Zinc\nhelps.") == [("Zinc", "Chemical")]
    (request,) = requests
    assert (request["key"], request["temperature"]) == (f"Bearer {KEY}", 0)
    assert [message["role"] for message in request["messages"]] == ["system", "user"]
    assert KEY not in tagger.manifest.model_dump_json() + repr(vars(tagger))


def test_a_busy_server_is_tried_again_when_it_asks():
    answers = iter([(503, b""), (429, b"", ("Retry-After", "1")), reply("Disease: [Gout].")])
    with serving(lambda request: next(answers)) as server:
        assert toy.mentions_found(bioner_core.load(f"m@{server.url}"), "Gout.") == [
            ("Gout", "Disease")
        ]
    assert server.requests[2].time - server.requests[1].time >= 1


@pytest.mark.parametrize(
    ("answer", "message", "attempts"),
    [
        ((401, KEY.encode()), "Check the key", 1),
        ((500, KEY.encode()), "busy or failing", 3),
        ((200, b"<html>"), "did not answer as", 1),
        (reply(["text"]), "did not answer as", 1),
        (reply(None, finish_reason="content_filter"), "refused", 1),
    ],
)
def test_a_failure_is_a_message_without_the_key(answer, message, attempts):
    with (
        serving(lambda request: answer) as server,
        pytest.raises(BionerError, match=message) as raised,
    ):
        bioner_core.load(f"m@{server.url}").tag("Gout.")
    assert (len(server.requests), KEY in str(raised.value), raised.value.__cause__) == (
        attempts,
        False,
        None,
    )


def refusal(message, status=400):
    return status, json.dumps({"error": {"message": message}}).encode()


def reasoning_model(asked):
    """As OpenAI's: it names one parameter at a time, and its thinking counts against the limit."""
    if "max_tokens" in asked:
        return refusal("Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
    for name in ("temperature", "top_p", "reasoning_effort"):
        if name in asked:
            return refusal(f"Unsupported value: '{name}' does not support {asked[name]}.")
    return thinker(3000, asked["max_completion_tokens"])


def thinker(thought_tokens, most_tokens, thought=""):
    if thought_tokens > most_tokens:
        return reply(thought, finish_reason="length")
    return reply("Disease: [Gout].")


SERVERS = {
    "reasons": reasoning_model,
    "thinks unless told not to": lambda asked: thinker(
        0 if asked.get("reasoning_effort") == "none" else 10**6, asked["max_tokens"]
    ),
    "always thinks aloud": lambda asked: thinker(3000, asked["max_tokens"], "<think>Gene: [Gout]"),
    "knows nothing of thinking": lambda asked: (
        refusal("Extra inputs are not permitted", 422)
        if "reasoning_effort" in asked
        else thinker(0, asked["max_tokens"])
    ),
}


@pytest.mark.parametrize("kind", SERVERS)
def test_each_kind_of_server_answers_and_is_then_asked_in_its_own_way_at_once(kind):
    with serving(lambda request: SERVERS[kind](json.loads(request.body))) as server:
        tagger = bioner_core.load(f"m@{server.url}")
        assert toy.mentions_found(tagger, "Gout.") == [("Gout", "Disease")]
        server.requests.clear()
        assert toy.mentions_found(tagger, "Gout.") == [("Gout", "Disease")]
    assert len(server.requests) == 1


def test_a_model_that_only_thinks_is_an_error_and_not_a_text_without_mentions():
    with (
        serving(lambda request: reply("", finish_reason="length")) as server,
        pytest.raises(BionerError, match="tokens on thinking, and gave no answer"),
    ):
        bioner_core.load(f"m@{server.url}").tag("Gout.")


@pytest.mark.parametrize(
    "answer",
    [
        refusal(f"The prompt is too\nlong for {KEY}."),
        (400, json.dumps({"error": f"The prompt is too long for {KEY}."}).encode()),
        (422, json.dumps({"detail": f"The prompt is too long for {KEY}."}).encode()),
        (400, f"The prompt is too long for {KEY}.".encode()),
    ],
)
def test_a_refusal_is_told_in_the_servers_own_words_less_the_key(answer):
    with serving(lambda request: answer) as server, pytest.raises(BionerError) as raised:
        bioner_core.load(f"m@{server.url}").tag("Gout.")
    assert str(raised.value).endswith("It said: “The prompt is too long for [the key].”")


def test_after_a_stop_no_retry_and_no_later_sentence_is_sent():
    stop, context = Event(), copy_context()
    context.run(chat_client.STOP.set, stop)
    with (
        serving(lambda request: stop.set() or (503, b"")) as server,
        pytest.raises(BionerError, match="Stopped"),
    ):
        context.run(bioner_core.load(f"m@{server.url}").tag, "Gout came back. " * 30)
    # Only those that had already left together.
    assert len(server.requests) <= 4


def test_a_slow_server_times_out(monkeypatch):
    monkeypatch.setenv("BIONER_MAX_SERVER_SECONDS", "1")
    monkeypatch.setattr(chat_client, "_ATTEMPTS", 1)
    with (
        serving(lambda request: time.sleep(1.5) or reply("None")) as server,
        pytest.raises(BionerError, match="no answer within 1 s"),
    ):
        bioner_core.load(f"m@{server.url}").tag("Gout.")


def test_a_cut_or_rambling_answer_is_a_notice():
    with serving(lambda request: reply("Well.\nDisease: [Gout", finish_reason="length")) as server:
        (document,) = bioner_core.load(f"m@{server.url}").tag("Gout.")
    assert document.mentions == []
    assert "unmatched marks: 1; answers that were cut short: 1" in document.notices[0]


def test_the_documents_already_done_are_kept_and_the_old_output_too(bioner, tmp_path):
    (output := tmp_path / "out.jsonl").write_text("old")
    with serving(
        lambda request: (400, b"") if "Fever" in request.body else reply("Disease: [Gout].")
    ) as server:
        texts = ["--text", "Gout.", "--text", "Fever."]
        status, _, errors = bioner("tag", *texts, "--model", f"m@{server.url}", "-o", output)
    assert (status, output.read_text()) == (1, "old")
    assert "partial-1-out.jsonl" in errors
    assert [
        document.mentions[0].text for document in bioner_core.read(tmp_path / "partial-1-out.jsonl")
    ] == ["Gout"]


@pytest.mark.parametrize(
    "form", ["m@http://me:{key}@{host}", "m@http://{host}?key={key}", "http://{key}@{host}"]
)
def test_an_address_that_holds_a_key_is_refused_unquoted(form):
    with serving(lambda request: reply("None")) as server, pytest.raises(BionerError) as raised:
        bioner_core.load(form.format(key=KEY, host=server.url.removeprefix("http://")))
    assert chat_client.KEY_VARIABLE in str(raised.value)
    assert KEY not in str(raised.value)


def test_a_restored_project_sends_nothing_to_the_backups_server(tmp_path):
    with serving(lambda request: reply("None")) as server:
        with Workspace().create("P", model=f"m@{server.url}") as project:
            add(project, bioner_core.Document("Gout."))
            assert tagging.waiting_count(project) == 1
            back_up(project, backup := tmp_path / "p.bioner")
        with Workspace().restore(backup) as restored:
            assert (restored.settings.model, tagging.waiting_count(restored)) == ("", 0)
