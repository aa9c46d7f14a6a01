"""Greedy free generation for a whole test set, where only the answers count and not their time.

The tagger writes one document's answers together, and waits for the longest. Here sentences of
similar length share a batch, and a finished answer leaves it.
"""

import torch
from tqdm import tqdm

from bioner_core.methods.llm.local import LocalLlmTagger
from bioner_core.methods.llm.pieces import document_pieces
from bioner_core.models.chat import last_columns, left_padded

_SENTENCES_AT_ONCE = 48


class Prewritten(LocalLlmTagger):
    """Tags only these documents, with the tagger's own types. `answers` may be changed later."""

    def __init__(self, tagger, documents):
        super().__init__(tagger.manifest, tagger.chat)
        max_bytes = self.settings.sentence_bytes
        texts = {
            piece.text
            for document in documents
            for piece in document_pieces(document, max_bytes=max_bytes)
        }
        sentences, self._answers = sorted(texts, key=lambda text: (len(text), text)), {}
        for first in tqdm(range(0, len(sentences), _SENTENCES_AT_ONCE), "Writing"):
            batch = sentences[first : first + _SENTENCES_AT_ONCE]
            self._answers |= zip(batch, self._written(batch), strict=True)

    def _ask(self, sentences):
        exchanges = []
        for sentence in sentences:
            tokens = self._answers[sentence]
            is_whole = tokens[-1] in self.chat.stops
            answer = self.chat.plain_tokenizer.decode(tokens[:-1] if is_whole else tokens)
            exchanges.append(self._read(sentence, answer, is_whole=is_whole))
        return exchanges

    @torch.inference_mode()
    def _written(self, sentences):
        chat = self.chat
        prompts = [chat.prompt_tokens(self._prompt(sentence)) for sentence in sentences]
        limits = [
            self._max_answer_tokens(len(chat.text_tokens(sentence))) for sentence in sentences
        ]
        inputs = chat.answering_inputs(left_padded(prompts, self._opening(prompts)))
        answers, rows = [[] for _ in sentences], list(range(len(sentences)))
        while rows:
            output = chat.network(**inputs | {"use_cache": True}, logits_to_keep=last_columns(1))
            tokens, unfinished = output.logits.argmax(-1), []
            for place, (row, (token,)) in enumerate(zip(rows, tokens.tolist(), strict=True)):
                answers[row].append(token)
                if token not in chat.stops and len(answers[row]) < limits[row]:
                    unfinished.append(place)
            if 0 < len(unfinished) < len(rows):
                output.cache.reorder_cache(torch.tensor(unfinished, device=tokens.device))
            rows, mask = [rows[place] for place in unfinished], inputs["attention_mask"][unfinished]
            inputs = {
                "input_ids": tokens[unfinished],
                "attention_mask": torch.nn.functional.pad(mask, (0, 1), value=1),
                "position_ids": inputs["position_ids"][unfinished, -1:] + 1,
                "cache": output.cache,
            }
        return answers
