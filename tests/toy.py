"""A toy corpus, and a BERT small enough to learn it in seconds."""

import json
import re
import string
from random import Random

import bioner_core
from bioner_core import Document, Mention

NAMES = {
    "Chemical": ["aspirin", "metformin", "folic acid", "cisplatin"],
    "Disease": ["gout", "asthma", "lung cancer", "fever"],
}
SENTENCES = [
    "Here {Chemical} eased {Disease}.",
    "We saw {Disease} after {Chemical}.",
    "Nothing else changed.",
    "Then {Disease} and {Disease} came back.",
    "We gave {Chemical} daily.",
]


def documents(count=60, *, seed=0, types=tuple(NAMES), names=NAMES):
    random = Random(seed)
    generated = []
    for number in range(count):
        text, mentions = f"Case {seed}-{number}.", []
        for part in re.split(r"\{(\w+)\}", " " + " ".join(random.sample(SENTENCES, 3))):
            word = random.choice(names[part]) if part in names else part
            if part in types:
                mentions.append(Mention(len(text), len(text) + len(word), part))
            text += word
        generated.append(Document(text, id=f"case-{number}", mentions=mentions))
    return generated


def write_corpus(path, *arguments, **options):
    bioner_core.write(documents(*arguments, **options), path)
    return path


def save_bert(folder, model_class="BertModel", **config):
    import torch
    import transformers

    words = re.findall(r"[a-z]+", f"{SENTENCES} {NAMES} case".lower())
    letters = string.ascii_lowercase + string.digits
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words, *letters, *string.punctuation]
    vocabulary = list(dict.fromkeys([*pieces, *(f"##{letter}" for letter in letters)]))
    transformers.BertTokenizer({piece: i for i, piece in enumerate(vocabulary)}).save_pretrained(
        folder
    )
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 2}
    model_class = getattr(transformers, model_class)
    torch.manual_seed(0)
    model = model_class(
        model_class.config_class(vocab_size=len(vocabulary), num_hidden_layers=2, **sizes | config)
    )
    model.save_pretrained(folder)
    return folder


def recipe(base, data, **changes):
    from bioner_core.learning.recipe import Recipe

    sources = data if isinstance(data, list) else str(data)
    table = {"method": "token", "name": "toy", "base": str(base), "data": sources, "epochs": 14}
    table |= {"batch_subwords": 200, "learning_rate": 5e-3, "head_learning_rate": 2e-2}
    return Recipe.model_validate(table | {"evaluations": 1, "precision": "fp32"} | changes)


def train(base, data, *, notify=lambda notice: None, on_progress=lambda progress: None, **changes):
    from bioner_core.learning import training

    return training.train(recipe(base, data, **changes), notify=notify, on_progress=on_progress)


def mentions_found(tagger, text):
    return [(mention.text, mention.type) for mention in tagger.tag(text)[0].mentions]


SRU = {
    "method": "sru",
    "epochs": 12,
    "batch_subwords": 64,
    "learning_rate": 3e-3,
    "head_learning_rate": 5e-3,
    "settings": {"pack_sentences": False},
}


def train_sru(base, folder, **settings):
    """On two corpora, each labelled for one type."""
    halves = [
        str(write_corpus(folder / f"{name}.jsonl", 40, seed=number, types=[name]))
        for number, name in enumerate(NAMES)
    ]
    return train(base, halves, name="tiny-sru", **SRU | {"settings": SRU["settings"] | settings})


DESCRIPTIONS = {"Chemical": "we gave aspirin", "Disease": "gout came back"}


def write_types(path, descriptions):
    path.write_text(
        json.dumps(
            [
                {"name": name, "description": description}
                for name, description in descriptions.items()
            ]
        )
    )
    return str(path)


def train_zero_shot(base, folder):
    types = write_types(folder / "types.json", DESCRIPTIONS)
    settings = {"entity_masking": 0, "dropout": 0, "joining": 0.5, "label_weight": 0.3}
    asked = [[*NAMES], *([name] for name in NAMES)]
    return train(
        base,
        [
            str(write_corpus(folder / f"{number}.jsonl", 20, seed=number, types=types))
            for number, types in enumerate(asked)
        ],
        method="openbioner",
        name="tiny-zero-shot",
        descriptions=types,
        epochs=9,
        batch_subwords=500,
        learning_rate=3e-3,
        head_learning_rate=5e-3,
        settings=settings,
    )
