"""A chat model small enough to learn a few sentences in seconds."""

import bioner_core
from bioner_core import Document, Mention
from bioner_core.entity_types import COMMON_TYPES
from bioner_core.methods.llm.answers import symbolic
from bioner_core.methods.llm.prompts import judging_prompt, tagging_prompt
from bioner_core.methods.llm.settings import LlmSettings
from tests import toy

TYPES = COMMON_TYPES[:2]
ANSWERS = {
    "Here aspirin eased gout.": "Chemical: Here [aspirin] eased gout.\nDisease: Here aspirin eased [gout].",
    "We saw lung cancer.": "Disease: We saw [[lung] cancer].",
    "Nothing else changed.": "None",
    "Give [3H]zinc-rich food.": r"Chemical: Give [\[3H\]zinc]-rich food.",
    "肺部感染加重。": "Disease: [肺部感染]加重。",
}
TEMPLATE = (
    "{% for m in messages %}<|{{ m.role }}|>{{ m.content }}<|end|>{% endfor %}"
    "{% if add_generation_prompt %}<|assistant|>{% endif %}"
)


def documents():
    names = [entity_type.name for entity_type in TYPES]
    return [
        Document(
            text,
            mentions=[Mention(*span) for span in sorted(symbolic.read(answer, text, names).spans)],
            labelled_types=names,
        )
        for text, answer in ANSWERS.items()
    ]


def _tokenizer(sentence_piece):
    from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers

    prompts = [tagging_prompt(text, TYPES, LlmSettings()) for text in ANSWERS]
    prompts.append(judging_prompt("yes", "no", "Disease", TYPES))
    texts = [*ANSWERS.values(), *(part for prompt in prompts for part in prompt), "yes", "no"]
    special = ["<|end|>", "<|system|>", "<|user|>", "<|assistant|>"]
    tokenizer = Tokenizer(models.BPE())
    if sentence_piece:
        tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
        alphabet = []
    else:
        tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
        tokenizer.decoder, alphabet = decoders.ByteLevel(), pre_tokenizers.ByteLevel.alphabet()
    options = {"special_tokens": special, "initial_alphabet": alphabet, "show_progress": False}
    tokenizer.train_from_iterator(texts, trainers.BpeTrainer(vocab_size=900, **options))
    if sentence_piece:
        import json

        stored = json.loads(tokenizer.to_str())
        vocabulary, stored["model"]["byte_fallback"] = stored["model"]["vocab"], True
        vocabulary |= {f"<0x{byte:02X}>": len(vocabulary) + byte for byte in range(256)}
        tokenizer = Tokenizer.from_str(json.dumps(stored))
        tokenizer.decoder = decoders.Sequence(
            [decoders.Replace("▁", " "), decoders.ByteFallback(), decoders.Fuse()]
        )
    return tokenizer


def save_chat(folder, architecture="Llama", *, sentence_piece=False, template=TEMPLATE, **config):
    import torch
    import transformers

    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_object=_tokenizer(sentence_piece), eos_token="<|end|>", chat_template=template
    )
    tokenizer.save_pretrained(folder)
    sizes = {"hidden_size": 64, "intermediate_size": 64, "num_hidden_layers": 2}
    sizes |= {"num_attention_heads": 2, "num_key_value_heads": 2, "initializer_range": 0.2}
    model_class = getattr(transformers, f"{architecture}ForCausalLM")
    torch.manual_seed(0)
    model_class(
        model_class.config_class(vocab_size=len(tokenizer), eos_token_id=0, **sizes | config)
    ).save_pretrained(folder)
    return folder


def train_llm(base, folder, *, settings=(), **changes):
    bioner_core.write(documents(), data := folder / "sentences.jsonl")
    recipe = {"method": "llm", "name": "tiny-llm", "lora_rank": 16, "held_out": 0, "epochs": 120}
    recipe |= {"batch_subwords": 2048, "settings": {"batch_sentences": 5, **dict(settings)}}
    return toy.train(base, data, **recipe | changes)


def selector_data(folder):
    gold = [
        Document(
            "Here aspirin eased lung cancer.",
            mentions=[Mention(5, 12, "Chemical"), Mention(19, 30, "Disease")],
        ),
        Document("We saw lung cancer.", mentions=[Mention(7, 18, "Disease")]),
    ]
    bioner_core.write(gold * 4, data := folder / "gold.jsonl")
    return data


def train_selector(folder):
    quick = {"initializer_range": 0.2, "hidden_dropout_prob": 0, "attention_probs_dropout_prob": 0}
    base = toy.save_bert(folder / "base", **quick)
    options = {"method": "selector", "name": "tiny-selector", "held_out": 0, "epochs": 200}
    return toy.train(base, selector_data(folder), head_learning_rate=5e-3, **options)
