"""What a language model is asked, in the sentence's language. Training and tagging share it."""

from collections.abc import Sequence
from dataclasses import dataclass

import regex

from bioner_core.documents import EntityType
from bioner_core.methods.llm.answers import ANSWER_FORMATS
from bioner_core.methods.llm.answers.reading import Span
from bioner_core.methods.llm.settings import LlmSettings
from bioner_core.models.chat_client import Prompt
from bioner_core.text.words import one_line

_CHINESE_SHARE = 0.2


@dataclass(frozen=True, slots=True)
class _Wording:
    system: str
    tagging: str
    tagging_as_in: str
    judging: str
    candidate: str
    types: str
    comma: str
    colon: str
    explanations: dict[str, str]
    example: str
    example_sentence: str
    example_spans: list[Span]


_WORDINGS = {
    "en": _Wording(
        system="You are an expert in biomedical entity recognition.",
        tagging="Mark and classify the entities.",
        tagging_as_in="Mark and classify the entities, as in {}.",
        judging="Are the type and the bounds of the bracketed entity right? Answer yes or no.",
        candidate="Entity",
        types="Types",
        comma=", ",
        colon=": ",
        explanations={
            "symbolic": "For each type that occurs, write one line: its name, a colon, and the "
            "whole sentence, unchanged, with that type's entities in square brackets. If there is "
            "no entity, write None.",
            "html": "Copy the sentence, unchanged, with each entity between tags that give its "
            "type and its text.",
            "json": "Write a JSON list of the entities. Offsets count characters from 0, and the "
            "end is exclusive.",
        },
        example="Write nothing else. For “{}”, with other types, the answer would be:",
        example_sentence="Nurses in Oslo and Lima met.",
        example_spans=[Span(0, 6, "Job"), Span(10, 14, "City"), Span(19, 23, "City")],
    ),
    "zh": _Wording(
        system="你是生物医学实体识别专家。",
        tagging="请标出实体并分类。",
        tagging_as_in="请按{}的规范标出实体并分类。",
        judging="方括号内实体的类型和边界是否正确？请回答 yes 或 no。",
        candidate="实体",
        types="类型",
        comma="、",
        colon="：",
        explanations={
            "symbolic": "每种出现的类型写一行：类型名、冒号和原句，并用方括号括出该类型的实体。"
            "没有实体则写 None。",
            "html": "照抄原句，并把每个实体放在写明其类型和文字的标签之间。",
            "json": "用 JSON 列表写出实体。位置按字符从 0 数起，不含终点。",
        },
        example="不要写其他内容。例如对“{}”和另一组类型，答案是：",
        example_sentence="护士从南京到了成都。",
        example_spans=[Span(0, 2, "职业"), Span(3, 5, "城市"), Span(7, 9, "城市")],
    ),
}


def language_of(text: str) -> str:
    is_chinese = len(regex.findall(r"\p{Han}", text)) > _CHINESE_SHARE * len(text)
    return "zh" if is_chinese else "en"


def tagging_prompt(sentence: str, types: Sequence[EntityType], settings: LlmSettings) -> Prompt:
    wording, answers = _WORDINGS[language_of(sentence)], ANSWER_FORMATS[settings.answers]
    dataset_name = settings.conventions
    task = wording.tagging_as_in.format(dataset_name) if dataset_name else wording.tagging
    lines = _type_lines(types, wording)
    if settings.explained:
        example, spans = wording.example_sentence, wording.example_spans
        lines += [
            "",
            wording.explanations[settings.answers.removesuffix("-strict")],
            wording.example.format(example),
            answers.write(example, spans, list(dict.fromkeys(span.type for span in spans))),
        ]
    shown = [answers.shown(sentence)]
    lines = lines + shown if settings.types_first else shown + lines
    return Prompt("\n".join([task, *lines]), wording.system)


def judging_prompt(
    marked: str, text: str, name: str, types: Sequence[EntityType], *, types_first: bool = False
) -> Prompt:
    """For a selector. `marked` is the sentence, with the candidate in brackets."""
    wording = _WORDINGS[language_of(marked)]
    shown = [marked, f"{wording.candidate}{wording.colon}{text} ({name})"]
    lines = _type_lines(types, wording)
    lines = lines + shown if types_first else shown + lines
    return Prompt("\n".join([wording.judging, *lines]), wording.system)


def _type_lines(types: Sequence[EntityType], wording: _Wording) -> list[str]:
    listed = (
        wording.types
        + wording.colon
        + wording.comma.join(one_line(entity_type.name) for entity_type in types)
    )
    defined = (
        entity_type.name + wording.colon + entity_type.description
        for entity_type in types
        if entity_type.description
    )
    return [listed, *map(one_line, defined)]
