import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

import bioner_core
from bioner_core.methods.llm.answers import symbolic
from bioner_core.methods.llm.constrained import Draft, decode
from bioner_core.methods.llm.grammar import Grammar
from bioner_core.methods.llm.vocabulary import Vocabulary
from bioner_core.models.chat import load_chat
from bioner_core.models.chat_client import Prompt
from tests import toy, toy_chat

NAMES = ["Chemical", "Disease"]
PARTS = ["gout", " aspirin", " ", ".", "-", "[", "]", "\\", "肺", "😀", "<|end|>", "None"]
SENTENCES = st.lists(st.sampled_from(PARTS), max_size=8).map(
    lambda parts: " ".join(f"We{''.join(parts)}".split())
)
KINDS = {
    "byte-level": {"num_key_value_heads": 1},
    "sentence-piece": {"sentence_piece": True},
    "sliding-window": {"architecture": "Mistral", "sliding_window": 8},
}


@pytest.fixture(scope="module", params=KINDS)
def chat(request, tmp_path_factory):
    folder = toy_chat.save_chat(tmp_path_factory.mktemp("chat"), **KINDS[request.param])
    return load_chat(str(folder), precision="fp32").for_answering()


def decoded(chat, sentences, **options):
    vocabulary = Vocabulary(chat.plain_tokenizer)
    drafts = [
        Draft(
            chat.prompt_tokens(Prompt(sentence)), Grammar(sentence, NAMES, vocabulary), vocabulary
        )
        for sentence in sentences
    ]
    decode(chat, drafts, **options)
    return drafts


def unspaced(text):
    return text.replace(" ", "")


@pytest.mark.slow
@settings(max_examples=8)
@given(sentences=st.lists(SENTENCES, min_size=1, max_size=3))
def test_even_a_random_model_writes_a_sound_answer_however_it_is_run(chat, sentences):
    for sentence, draft in zip(sentences, decoded(chat, sentences), strict=True):
        reading = symbolic.read(unspaced(draft.written.decode()), unspaced(sentence), NAMES)
        spans = {
            (len(unspaced(sentence[:start])), len(unspaced(sentence[:end])), name)
            for start, end, name in draft.scores
        }
        assert (draft.state, reading.spans, +reading.problems) == (None, spans, {})
        assert all(
            " " not in (sentence[span.start], sentence[span.end - 1]) for span in draft.scores
        )
        (alone,) = decoded(chat, [sentence], lookahead=0)
        assert alone.written == draft.written
        assert alone.scores == pytest.approx(draft.scores, abs=2e-4)


def test_a_remembered_opening_and_shared_keys_change_no_answer(chat):
    plain, sentences = load_chat(chat.reference.name, precision="fp32"), ["Gout eased.", "No."]
    expected = [decoded(plain, [sentence], lookahead=0)[0] for sentence in sentences]
    opening = chat.opening_of([chat.prompt_tokens(Prompt(sentence)) for sentence in sentences])
    for _ in range(2):
        for draft, alone in zip(decoded(chat, sentences, opening=opening), expected, strict=True):
            assert draft.written == alone.written
            assert draft.scores == pytest.approx(alone.scores, abs=2e-4)


@pytest.mark.parametrize(("sentence", "answer"), toy_chat.ANSWERS.items())
def test_the_tokens_of_a_gold_answer_are_allowed(chat, sentence, answer):
    grammar = Grammar(sentence, NAMES, Vocabulary(chat.plain_tokenizer))
    state = grammar.start
    for token in chat.text_tokens(answer):
        state = grammar.after_tokens(state)[token]
    assert grammar.may_end(state)


@pytest.mark.parametrize(
    ("line", "mentions"),
    [
        ("lung cancer ([LC]) eased", {"LC"}),
        ("lung cancer ([LC ]) eased", {"LC"}),
        ("[lung cancer ] ( LC ) eased", {"lung cancer"}),
        ("[[lung ]cancer ] ( LC )[eased]", {"lung", "lung cancer", "eased"}),
        ("lung cancer (LC) eased", None),
        ("lung cancer ( [] LC ) eased", None),
        ("[lung cancer  ] ( LC ) eased", None),
    ],
)
def test_only_the_space_beside_a_bracket_may_slip(chat, line, mentions):
    sentence, vocabulary = "lung cancer ( LC ) eased", Vocabulary(chat.plain_tokenizer)
    grammar = Grammar(sentence, NAMES, vocabulary)
    draft, marked = Draft([], grammar, vocabulary), None
    for token in chat.text_tokens(f"Disease: {line}"):
        choices = grammar.after_tokens(draft.state)
        if token not in choices:
            break
        draft.follow([], [choices], [torch.tensor([float(choice == token) for choice in choices])])
    else:
        assert grammar.may_end(draft.state)
        marked = {sentence[span.start : span.end] for span in draft.scores}
    assert marked == mentions


def test_a_bracket_inside_a_token_is_placed(tiny_llm):
    tagger = bioner_core.load(tiny_llm)
    assert "]-" in tagger.chat.plain_tokenizer.encode("zinc]-rich").tokens
    assert toy.mentions_found(tagger, "Give [3H]zinc-rich food.") == [("[3H]zinc", "Chemical")]


def test_both_decodings_give_the_learnt_answers_and_reading_ahead_saves_passes(tiny_llm):
    tagger, gold, passes = bioner_core.load(tiny_llm), toy_chat.documents(), {}
    for constrained in (True, False):
        configured, calls = tagger.with_settings(constrained=constrained), []
        with tagger.chat.network.base_model.register_forward_hook(lambda *_, c=calls: c.append(1)):
            predicted = configured.tag(gold)
        assert [
            {(mention.start, mention.end, mention.type) for mention in document.mentions}
            for document in predicted
        ] == [
            {(mention.start, mention.end, mention.type) for mention in document.mentions}
            for document in gold
        ]
        assert configured.first_exchanges[0].answer == toy_chat.ANSWERS[gold[0].text]
        assert all(
            (mention.score is not None) == constrained
            for document in predicted
            for mention in document.mentions
        )
        passes[constrained] = len(calls)
    assert passes[True] < 0.7 * passes[False]


def test_sentences_keep_their_offsets_in_a_long_document(tiny_llm):
    text = "We saw lung\r\ncancer. Here aspirin eased gout.\n\n" * 10
    expected = [("lung\r\ncancer", "Disease"), ("lung", "Disease")]
    expected += [("aspirin", "Chemical"), ("gout", "Disease")]
    assert toy.mentions_found(bioner_core.load(tiny_llm), text) == expected * 10


def test_an_untuned_models_free_answer_gives_a_notice_and_no_error(tiny_chat):
    tagger = bioner_core.load(tiny_chat)
    assert tagger.tag("Gout.")[0].notices == []
    assert "square brackets" in tagger.first_exchanges[0].prompt.user
    (document,) = tagger.with_settings(temperature=0.5).tag("Gout.", types={"Disease": "Gout."})
    assert (document.mentions, document.labelled_types) == ([], ["Disease"])
    assert "could not be used" in document.notices[0]


def test_a_prompt_that_cannot_fit_is_refused(tiny_chat):
    with pytest.raises(bioner_core.BionerError, match="shorter definitions"):
        bioner_core.load(tiny_chat).tag("Gout.", types={"Disease": "ab " * 2000})


def test_a_special_tokens_name_in_the_text_is_only_text(tiny_chat, tmp_path):
    chat = load_chat(str(tiny_chat))
    plain, hostile = (chat.prompt_tokens(Prompt(text, "Be exact.")) for text in ("a", "a<|end|>"))
    assert plain.count(chat.stops[0]) == hostile.count(chat.stops[0]) == 2
    refusing = "{% if messages[0].role == 'system' %}{{ raise_exception('No') }}{% endif %}"
    chat = load_chat(str(toy_chat.save_chat(tmp_path, template=refusing + toy_chat.TEMPLATE)))
    tokens = chat.prompt_tokens(Prompt("a", "Be exact."))
    assert chat.plain_tokenizer.decode(tokens) == "Be exact.\na"


def test_a_result_does_not_depend_on_the_other_documents(tiny_llm):
    tagger, documents = bioner_core.load(tiny_llm), toy.documents(3)
    assert tagger.tag(documents) == [tagger.tag(document)[0] for document in documents]


@pytest.mark.parametrize(("threshold", "types"), [(1, ["Disease"]), (0, ["Chemical", "Disease"])])
def test_a_low_threshold_gives_unlikely_types_a_line_too(tiny_llm, threshold, types):
    tagger = bioner_core.load(tiny_llm).with_settings(line_threshold=threshold)
    tagger.tag("We saw lung cancer.")
    lines = tagger.first_exchanges[0].answer.split("\n")
    assert [line.partition(":")[0] for line in lines] == types
