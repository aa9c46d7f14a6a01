"""A chat model's tokens, as the bytes that they write."""

import json
import re

from tokenizers import Tokenizer
from transformers.convert_slow_tokenizer import bytes_to_unicode

from bioner_core.errors import ModelError

_BYTE_TOKEN = re.compile(r"<0x([0-9A-F]{2})>")


class Vocabulary:
    """Reads byte-level BPE and SentencePiece. Special tokens write nothing, and are left out."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        is_byte_level = "ByteLevel" in json.dumps(json.loads(tokenizer.to_str())["decoder"])
        bytes_of = {letter: byte for byte, letter in bytes_to_unicode().items()}
        special = {
            token_id
            for token_id, added in tokenizer.get_added_tokens_decoder().items()
            if added.special
        }
        # The bytes that each token id writes.
        self.written: dict[int, bytes] = {}
        for token, token_id in tokenizer.get_vocab(with_added_tokens=False).items():
            if token_id in special:
                continue
            if is_byte_level and bytes_of.keys() >= set(token):
                self.written[token_id] = bytes(map(bytes_of.__getitem__, token))
            elif match := _BYTE_TOKEN.fullmatch(token):
                self.written[token_id] = bytes.fromhex(match[1])
            else:
                # SentencePiece writes a space as this character.
                self.written[token_id] = token.replace("▁", " ").encode()
        # Every beginning of a token, with the tokens that write exactly that.
        self.beginnings: dict[bytes, tuple[int, ...]] = {
            token_bytes[:size]: ()
            for token_bytes in self.written.values()
            for size in range(1, len(token_bytes) + 1)
        }
        for token_id, token_bytes in sorted(self.written.items()):
            self.beginnings[token_bytes] = (*self.beginnings.get(token_bytes, ()), token_id)
        self._single_bytes = {
            token_bytes[0] for token_bytes in self.written.values() if len(token_bytes) == 1
        }
        if not self._single_bytes >= set(b"[]\\:? \nNone"):
            raise ModelError("This model's tokenizer cannot write brackets and line breaks.")

    def writable(self, text: str) -> bytes:
        """The text as bytes, with `?` for any character that the model's tokens cannot spell."""
        encoded = (character.encode(errors="replace") for character in text)
        return b"".join(
            sequence if self._single_bytes >= set(sequence) else b"?" for sequence in encoded
        )

    def usual_tokens(self, before: bytes, rest: bytes) -> list[int]:
        """How the tokenizer cuts `rest` after `before`; none if a token straddles them."""
        text = (before + rest).decode(errors="replace")
        tokens, size = self._tokenizer.encode(text, add_special_tokens=False).ids, 0
        for first in range(len(tokens) - 1, -1, -1):
            size += len(self.written.get(tokens[first], b""))
            if size >= len(rest):
                return list(tokens[first:]) if size == len(rest) else []
        return []
