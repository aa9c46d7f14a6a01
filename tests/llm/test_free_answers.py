import bioner_core
from benchmarks.free_answers import Prewritten
from tests import toy_chat


def test_the_benchmarks_shortcut_gives_the_taggers_own_free_answers(tiny_llm):
    tagger = bioner_core.load(tiny_llm).with_settings(constrained=False)
    documents = [*toy_chat.documents(), bioner_core.Document(id="new", text="Zinc and gout. No.")]
    prewritten = Prewritten(tagger, documents)
    for document in documents:
        slow, quick = (model.with_settings() for model in (tagger, prewritten))
        assert quick.tag([document]) == slow.tag([document])
        assert quick.first_exchanges == slow.first_exchanges
