"""The API's reference page, drawn from its OpenAPI schema. It loads nothing from elsewhere."""

import json
import shlex
from pathlib import Path
from typing import Any
from urllib.parse import urljoin

from jinja2 import Environment

Schema = dict[str, Any]


def reference_page(openapi: Schema, address: str, *, needs_token: bool) -> str:
    curl = 'curl --header "Authorization: Bearer $TOKEN"' if needs_token else "curl"
    shapes = openapi["components"]["schemas"]
    operations = []
    for path, by_method in openapi["paths"].items():
        for method, operation in by_method.items():
            body = shapes.get(_kind(_json_schema(operation.get("requestBody", {}))), {})
            parameters = [
                (listed["name"], listed["schema"] | listed, listed["required"])
                for listed in operation.get("parameters", [])
            ]
            examples = (shlex.quote(json.dumps(example)) for example in body.get("examples", []))
            operations.append(
                {
                    "title": f"{method.upper()} {path}",
                    "description": operation["description"],
                    "fields": [*parameters, *_fields(body)],
                    "answer": _kind(_json_schema(operation["responses"]["200"])) or "a file",
                    "commands": [
                        f"{curl} {address}{path} --json {example}" for example in examples
                    ],
                }
            )
    template = (Path(__file__).parent / "page.html").read_text(encoding="utf-8")
    return (
        Environment(autoescape=True)
        .from_string(template)
        .render(
            address=address,
            mcp_address=urljoin(address, "../gradio_api/mcp/"),
            operations=operations,
            problems=openapi["paths"]["/tag"]["post"]["responses"],
            shapes={
                name: _fields(shape) for name, shape in shapes.items() if "examples" not in shape
            },
            kind=_kind,
        )
    )


def _json_schema(message: Schema) -> Schema:
    schema: Schema = message.get("content", {}).get("application/json", {}).get("schema", {})
    return schema


def _fields(shape: Schema) -> list[tuple[str, Schema, bool]]:
    """Each one's name and schema, and whether it is required."""
    required = shape.get("required", [])
    return [(name, field, name in required) for name, field in shape.get("properties", {}).items()]


def _kind(schema: Schema) -> str:
    if "$ref" in schema:
        return str(schema["$ref"]).rpartition("/")[2]
    if "items" in schema:
        return f"list of {_kind(schema['items'])}"
    choices = schema.get("enum") or map(_kind, schema.get("anyOf", []))
    return " or ".join(choice for choice in choices if choice != "null") or schema.get("type", "")
