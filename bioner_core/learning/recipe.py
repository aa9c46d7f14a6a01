"""Recipes: TOML files that say what to train, on what, and how."""

import tomllib
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from bioner_core import paths
from bioner_core.errors import InputError
from bioner_core.learning.corpora import corpus_split
from bioner_core.models.manifest import MODEL_NAME, Manifest
from bioner_core.models.method_table import METHODS, method_part


class Data(BaseModel):
    model_config = ConfigDict(extra="forbid")

    source: str = Field(description="A known corpus as NAME/SPLIT, or a file.")
    use: Literal["labels", "text", "names"] = Field(
        "labels", description="Its labels; its text, for teachers to label; or names to swap in."
    )
    complete: bool = Field(True, description="If not, the teachers add the mentions that it omits.")
    taught: bool = Field(True, description="Whether the teachers label it.")
    repeat: float = Field(1, gt=0, description="How often it is seen in an epoch.")
    part: tuple[float, float] = Field((0, 1), description="A share of it, by a hash of the text.")
    types: list[str] | None = Field(None, description="Use only these of its types.")
    type_map: dict[str, str] = {}
    unseen: list[str] = Field([], description="Types whose mentions teach nothing, either way.")
    most_documents: int | None = Field(None, ge=1, description="So many, by a hash of the text.")
    rare: bool = Field(False, description="Only its sentences with a mention, each by itself.")
    empty_windows: float = Field(
        1, ge=0, le=1, description="The share of its windows without a mention that are used."
    )
    outermost: bool = Field(False, description="Leave out mentions that lie inside another.")
    own_conventions: list[str] = Field(
        [], description="Types that it marks by other rules than the model should follow."
    )


def _listed(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


def _sources(value: Any) -> Any:
    return [{"source": item} if isinstance(item, str) else item for item in _listed(value)]


Sources = Annotated[list[Data], BeforeValidator(_sources)]


class Recipe(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    format_version: Literal[1] = 1
    method: str
    name: str = Field(pattern=f"^{MODEL_NAME}$", description="Letters, digits, . _ and -.")
    summary: str = Field("", description="A line for its card.")
    notes: str = Field("", description="Anything else that its card should say.")
    base: str = Field(description="A model's name or folder, or ORG/NAME on the Hub.")
    layers: int | None = Field(None, ge=1, description="Keep only the base's lowest layers.")
    feed_forward: int | None = Field(
        None, ge=1, description="Keep only so many units of each feed-forward layer."
    )
    name_lists: bool = Field(
        False, description="Give the encoder today's bundled name lists as an input."
    )
    frozen_layers: int | None = Field(
        None, ge=0, description="Leave the embeddings, and so many layers, as they are."
    )
    output: str | None = Field(None, description="A folder to save in, instead of under its name.")
    scripts: list[str] | None = Field(None, description="The Unicode scripts that it can read.")

    data: Sources = Field(min_length=1)
    dev: Sources = Field([], description="Picks the checkpoint. By default, part of the data.")
    held_out: float = Field(0.15, ge=0, lt=1, description="That part, where there is no `dev`.")
    keep_out: Sources = Field([], description="Text found in these is removed from the data.")
    teachers: Annotated[list[str], BeforeValidator(_listed)] = Field(
        [], description="Models, or “base”, that label each document for the types that it lacks."
    )
    rehearse: bool = Field(
        False, description="Teachers also label bundled text, for types that the data lacks."
    )

    descriptions: Annotated[list[str], BeforeValidator(_listed)] = Field(
        [], description="Types files that describe the data's types."
    )

    seed: int = Field(1, description="The same seed gives the same run.")
    epochs: float = Field(3, gt=0, description="How often it goes through the data.")
    least_steps: int = Field(
        0, ge=0, description="Little data gets more epochs, for so many steps."
    )
    max_steps: int | None = Field(
        None, ge=1, description="Stop here, part way through the schedule."
    )
    batch_subwords: int = Field(2048, ge=16, description="A batch's size. It sets the memory used.")
    optimizer: Literal["adamw", "sgd"] = Field("adamw", description="SGD has a momentum of 0.9.")
    learning_rate: float = Field(1e-4, gt=0, description="Of the encoder.")
    head_learning_rate: float = Field(1e-3, gt=0, description="Of the layers on top of it.")
    warmup: float = Field(0.06, ge=0, lt=1, description="The share of steps that warm up.")
    decay: bool = Field(True, description="Whether the rates then fall to 0, or stay.")
    weight_decay: float = Field(0.01, ge=0)
    gradient_clip: float = Field(1.0, gt=0)
    attention_dropout: bool = Field(True, description="A CPU trains faster without it.")
    hidden_dropout: bool = Field(True, description="A CPU trains faster without it too.")
    precision: Literal["auto", "fp32", "bf16", "fp16"] = "auto"
    lora_rank: int = Field(0, ge=0, description="Above 0, trains a LoRA adapter of this rank.")
    lora_alpha: int | None = Field(None, ge=1, description="By default, twice the rank.")
    lora_dropout: float = Field(0, ge=0, lt=1)
    store_adapter: bool = Field(False, description="Store the adapter alone, not merged weights.")
    qlora: bool = Field(False, description="Hold the base in 4 bits while its adapter trains.")
    recompute: bool = Field(False, description="A chat model's gradient checkpointing.")
    keep: Literal["best", "last"] = Field("best", description="Which checkpoint is the model.")
    compare: bool = Field(False, description="Score the base too, and say which is better.")
    compare_with: str | None = Field(
        None, description="The model to compare with, if not the base."
    )
    evaluations: int = Field(4, ge=1, description="How often the development data is scored.")
    checkpoint_seconds: float = Field(120, ge=0, description="How often progress is saved.")

    settings: dict[str, Any] = Field({}, description="The method's own settings.")

    @model_validator(mode="after")
    def _adapter_needs_lora(self) -> Self:
        is_frozen = self.method in METHODS and not METHODS[self.method].trains_encoder
        if is_frozen and (self.lora_rank or self.name_lists):
            raise ValueError(f"the {self.method} method takes no lora_rank and no name_lists")
        if self.store_adapter and (not (self.lora_rank or is_frozen) or self.layers):
            raise ValueError("store_adapter needs a lora_rank, and all of the base's layers")
        if self.store_adapter and (self.feed_forward or self.name_lists):
            raise ValueError("store_adapter cannot go with feed_forward or name_lists")
        if self.qlora and not self.lora_rank:
            raise ValueError("qlora needs a lora_rank")
        return self

    @model_validator(mode="after")
    def _method_can_use_the_data(self) -> Self:
        if method := METHODS.get(self.method):
            taught = self.teachers or any(data.use == "text" for data in self.data)
            if taught and not method.learns_from_teachers:
                raise ValueError(f"the {self.method} method learns from labels, with no teachers")
            if method.adapts_chat_model and (not self.lora_rank or self.layers):
                raise ValueError("a chat model needs a lora_rank, and all of its layers")
            if self.compare and method.role != "tags":
                raise ValueError("only a model that finds mentions is compared with its base")
            if any(data.unseen for data in self.data) and not method.reads_descriptions:
                raise ValueError("only a method that reads descriptions can have unseen types")
        return self

    def method_settings(self, base: Manifest | None = None) -> Any:
        """The recipe's own, over those of a base of the same method."""
        settings = (base.settings if base and base.method == self.method else {}) | self.settings
        return method_part(self.method, "settings").model_validate(settings)


def bundled_recipes() -> dict[str, Path]:
    return {path.stem: path for path in sorted(paths.bundled("training/recipes").glob("*.toml"))}


def load_recipe(
    recipe: str, overrides: Iterable[str] = (), *, changes: Mapping[str, Any] | None = None
) -> Recipe:
    """A bundled recipe by name, or a file. An override is `KEY=VALUE`, with the value in TOML."""
    changes = dict(changes or {})
    for override in overrides:
        key, equals, value = (part.strip() for part in override.partition("="))
        if not equals or not key:
            raise InputError(f"--set needs KEY=VALUE, not {override!r}.")
        changes[key.removeprefix("settings.")] = _value(key, value)
    _check_settings(changes, "--set")
    table = recipe_table(recipe, changes)
    keys = list(Recipe.model_fields)
    try:
        loaded = Recipe.model_validate(table)
        keys += method_part(loaded.method, "settings").model_fields
        loaded.method_settings()
    except ValidationError as error:
        problems = (_problem(detail, keys) for detail in error.errors())
        raise InputError(" ".join(problems), source=recipe) from None
    return loaded


def recipe_table(recipe: str, changes: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """A recipe's keys, over those of the recipes that it `extends`, and under `changes`.

    A change that is not a key of `Recipe` is one of the method's settings.
    """
    changes = changes or {}
    changed = {key: value for key, value in changes.items() if key in Recipe.model_fields}
    if settings := {key: value for key, value in changes.items() if key not in changed}:
        changed["settings"] = changed.get("settings", {}) | settings
    bundled: dict[str, Any] = {}
    users: dict[str, Any] = {}
    for path, table in _files(recipe):
        if path.resolve().is_relative_to(paths.bundled("training/recipes").resolve()):
            bundled = _overlaid(bundled, table)
        else:
            users = _overlaid(users, table)
    users = _overlaid(users, changed)
    if "data" in bundled and "data" in users:
        bundled = _for_other_data(bundled, users["data"])
    return _overlaid(bundled, users)


def _overlaid(under: dict[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    table = under | dict(over)
    if "settings" in under and "settings" in over:
        table["settings"] = under["settings"] | over["settings"]
    # Whoever asks for so many epochs gets no more.
    if "epochs" in over and "least_steps" not in over:
        table.pop("least_steps", None)
    return table


def _for_other_data(bundled: dict[str, Any], data: Any) -> dict[str, Any]:
    """Drops a bundled recipe's keys that fit only its own data, when other data replaces it."""
    if _sources(data) == _sources(bundled["data"]):
        return bundled
    names = (source.get("source") for source in _sources(data) if isinstance(source, dict))
    has_corpus = any(corpus_split(str(name)) for name in names)
    dropped = ("summary", "notes") if has_corpus else ("summary", "notes", "dev", "keep_out")
    return {key: value for key, value in bundled.items() if key not in dropped}


def _files(recipe: str, extended: tuple[Path, ...] = ()) -> list[tuple[Path, dict[str, Any]]]:
    """The recipe's file and table, after those of the recipes that it extends."""
    beside = extended[-1].parent if extended else Path()
    path = beside / recipe if (beside / recipe).is_file() else bundled_recipes().get(recipe)
    if path is None:
        known = ", ".join(bundled_recipes())
        raise InputError(f"There is no recipe {recipe!r}. Give a TOML file, or one of: {known}.")
    if path.resolve() in extended:
        raise InputError("The recipe extends itself.", source=str(path))
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(f"This is not valid TOML: {error}", source=str(path)) from None
    _check_settings(table, str(path))
    if "extends" not in table:
        return [(path, table)]
    return [*_files(str(table.pop("extends")), (*extended, path.resolve())), (path, table)]


def _check_settings(table: Mapping[str, Any], source: str) -> None:
    """Checked early, since tables of settings are merged before the recipe is validated."""
    if not isinstance(table.get("settings", {}), dict):
        raise InputError("“settings” must be a table of the method's own keys.", source=source)


def _value(key: str, text: str) -> Any:
    """An override's value: its text read as TOML, or else as a string."""
    if key == "name":
        return text
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        if text[:1] + text[-1:] in ("[]", "{}") and key not in ("summary", "notes"):
            raise InputError(
                f"--set cannot read {text} as TOML. Put each text in double quotes, and the whole "
                """in single ones, as in --set 'data=["a.jsonl", "b.jsonl"]'."""
            ) from None
        return text


def _problem(error: Any, keys: list[str]) -> str:
    key = ".".join(map(str, error["loc"]))
    if error["type"] == "missing":
        return f"“{key}” is needed: add --set {key}=…"
    if error["type"] == "extra_forbidden":
        close = get_close_matches(key, [known for known in keys if known != key], n=1, cutoff=0.75)
        return f"There is no setting “{key}”." + "".join(
            f" Did you mean “{guess}”?" for guess in close
        )
    if key == "name" and error["type"] == "string_pattern_mismatch":
        return f"The “name” takes up to 80 letters, digits, . _ and -, unlike {error['input']!r}."
    if error["type"] == "value_error":
        # Our own words, without pydantic's prefix.
        error = error | {"msg": str(error["ctx"]["error"])}
    return f"“{key}”: {error['msg']}." if key else f"{error['msg']}."
