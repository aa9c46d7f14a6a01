import pytest

from bioner_core.describing.drafting import draft_description
from bioner_core.errors import BionerError
from bioner_core.models import answering, chat_client
from tests import toy
from tests.local_server import chat_server, serving

EXAMPLES = ["1. We ran an ###ELISA### and a ### blot ###.", "", "- PCR", "elisa", "5-HT uptake"]


def test_with_no_language_model_a_draft_lists_the_mentions():
    assert (
        draft_description("benchTest_kind", EXAMPLES)
        == "bench Test kind, such as elisa, blot, PCR and 5-HT uptake."
    )
    assert draft_description("assay", ["PCR"]) == "Laboratory techniques and assays, such as PCR."


@pytest.mark.parametrize(
    ("name", "examples", "message"),
    [
        ("", ["a"], "Name the type"),
        ("A", [" "], "1 to 20 examples"),
        ("A", ["a", "b ###c"], "Example 2 needs ###"),
    ],
)
def test_bad_examples_are_named(name, examples, message):
    with pytest.raises(BionerError, match=message):
        draft_description(name, examples)


def test_a_server_gets_the_papers_prompt_and_what_follows_the_marker_is_kept(monkeypatch):
    monkeypatch.setenv(chat_client.KEY_VARIABLE, "secret")
    with chat_server("Sure!\n**Description:** Tests, such as\n###ELISA###.") as (address, requests):
        draft = draft_description("Assay", EXAMPLES, answering.language_model(f"tiny@{address}/"))
    assert draft == "Tests, such as ELISA."
    (request,) = requests
    assert (request["model"], request["temperature"], request["key"]) == (
        "tiny",
        0.5,
        "Bearer secret",
    )
    assert "\n2. ###PCR###\n" in request["messages"][0]["content"]


@pytest.mark.parametrize(
    ("answer", "message"), [((401, b""), "Check the key"), ((200, b"<html>"), "did not answer as")]
)
def test_a_servers_failure_is_a_message(answer, message):
    with serving(lambda request: answer) as server, pytest.raises(BionerError, match=message):
        answering.language_model(f"tiny@{server.url}").answer("Hello", temperature=0)


def test_a_local_chat_model_answers(tmp_path, monkeypatch):
    import transformers

    monkeypatch.setattr(answering, "MAX_ANSWER_TOKENS", 4)
    folder = toy.save_bert(tmp_path, "LlamaForCausalLM", num_key_value_heads=2, eos_token_id=None)
    tokenizer = transformers.BertTokenizer.from_pretrained(folder)
    with pytest.raises(BionerError, match="not a chat model"):
        answering.language_model(str(folder)).answer("gout", temperature=0)
    tokenizer.chat_template, tokenizer.eos_token = "{{ messages[0].content }}", "[SEP]"
    tokenizer.save_pretrained(folder)
    assert (
        0
        < len(answering.language_model(str(folder)).answer("gout " * 30, temperature=0).split())
        <= 4
    )
