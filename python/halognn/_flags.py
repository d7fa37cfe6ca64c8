"""Turns keywords into flags, and flags in messages back into keywords. The program lists them."""

import difflib
import functools
import json
import os
import re
from collections.abc import Iterable, Mapping
from typing import Any

from halognn._child import Listener, run_child
from halognn._executable import executable
from halognn.errors import InputError

# The package passes these itself.
RESERVED = {"json", "events", "dry-run", "plan", "raw-ids", "logits", "embeddings"}

QUOTED = r'"(?:[^"\\]|\\.)*"'
MENTION = re.compile(
    rf"{QUOTED}|(?<![\w/.-])(?P<dashes>--)?(?P<flag>[a-z]+(?:-[a-z]+)*)(?![\w/-])"
    rf"(?:(?P<joint>[= ])(?P<value>{QUOTED}|'[^']*'|[\w@.,-]*\w))?"
)


@functools.cache
def _description_of(program: str) -> dict[str, Any]:
    description: dict[str, Any] = json.loads(run_child([program, "--describe"], Listener()))
    return description


def description() -> dict[str, Any]:
    return _description_of(executable())


def flags_of(command: str) -> dict[str, dict[str, Any]]:
    flags: dict[str, dict[str, Any]] = description()["commands"][command]
    return {flag: facts for flag, facts in flags.items() if flag not in RESERVED}


def keyword_of(flag: str) -> str:
    return flag.replace("-", "_")


def text_of(value: object) -> str:
    if isinstance(value, os.PathLike):
        return os.path.abspath(os.path.expanduser(os.fsdecode(value)))
    if isinstance(value, str) and value.startswith("~/"):
        return os.path.expanduser(value)
    return str(value).lower() if isinstance(value, bool) else str(value)


def checked(command: str, keywords: Mapping[str, Any]) -> dict[str, str | list[str]]:
    """The text of each flag, or the texts of one that repeats. None leaves a flag out."""
    flags = {keyword_of(flag): (flag, facts) for flag, facts in flags_of(command).items()}
    texts: dict[str, str | list[str]] = {}
    for keyword, value in keywords.items():
        if keyword not in flags:
            nearest = difflib.get_close_matches(keyword, flags, 1)
            advice = f"did you mean {nearest[0]}?" if nearest else f"see settings({command!r})"
            raise InputError(f"{command} has no keyword {keyword!r}; {advice}")
        flag, facts = flags[keyword]
        if hasattr(value, "detach"):
            value = value.tolist()
        if isinstance(value, Mapping):
            if flag == "config":
                raise InputError("config takes the path of a TOML file; write the dict to one")
            if flag != "grid":
                raise InputError(f"{keyword} takes no dict; give it a value or a list")
            value = [f"{str(key).replace('_', '-')}={_joined(each)}" for key, each in value.items()]
        if value is not None:
            is_list = facts["repeats"] and _is_sequence(value)
            texts[flag] = _texts_of(value) if is_list else _joined(value)
    return texts


def _is_sequence(value: object) -> bool:
    is_scalar = isinstance(value, str | bytes) or getattr(value, "ndim", None) == 0
    return isinstance(value, Iterable) and not is_scalar


def _texts_of(value: Any) -> list[str]:
    return [text_of(each) for each in (value if _is_sequence(value) else [value])]


def _joined(value: object) -> str:
    return ",".join(_texts_of(value))


def arguments(command: str, keywords: Mapping[str, object]) -> list[str]:
    words = []
    for flag, texts in checked(command, keywords).items():
        for text in [texts] if isinstance(texts, str) else texts:
            if "\0" in text:
                raise InputError(f"{keyword_of(flag)} holds a NUL character; remove it")
            # Joined to its flag, no value can be taken for another flag.
            words += [f"--{flag}={text}"] if text else [f"--{flag}", ""]
    return words


def _python_value(value: str, joint: str, facts: Mapping[str, Any]) -> str | None:
    """How Python spells the word after a flag, unless that is no value of the flag."""
    if value[0] in "\"'" or re.fullmatch(r"-?[\d.]+|[A-Z]", value):
        return value
    if re.fullmatch(r"[\d.]+(,[\d.]+)+", value):
        return f"({value.replace(',', ', ')})"
    if not facts["type"]:
        return value.title() if joint == "=" else None
    is_choice = value in [*facts["type"].strip("{}").split(","), facts["help"].partition(",")[0]]
    return json.dumps(value) if joint == "=" or is_choice or re.search(r"\d", value) else None


def in_keywords(message: str) -> str:
    """`pass --task regression` becomes `pass task="regression"`. Quoted text is the user's."""
    known: dict[str, Any] = {}
    for command in description()["commands"]:
        known |= flags_of(command)
    pieces, start = [], 0
    while found := MENTION.search(message, start):
        flag, value = found["flag"], found["value"]
        end = found.end("flag") if flag else found.end()
        spelt = message[found.start() : end]
        if flag in known and (found["dashes"] or "-" in flag):
            spelt = keyword_of(flag)
            if (
                found["dashes"]
                and value
                and (own := _python_value(value, found["joint"], known[flag]))
            ):
                spelt, end = f"{spelt}={own}", found.end()
            elif found["dashes"] and not known[flag]["type"]:
                spelt += "=True"
        pieces += [message[start : found.start()], spelt]
        start = end
    return "".join(pieces) + message[start:]
