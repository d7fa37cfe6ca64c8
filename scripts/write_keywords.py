"""Prints python/halognn/keywords.py, from the flags that the program lists.

Usage:
    PYTHONPATH=python python3 scripts/write_keywords.py build/halognn > python/halognn/keywords.py
"""

import json
import subprocess
import sys
from typing import Any

from halognn._flags import RESERVED, keyword_of

Fields = dict[str, str]

HEAD = '''"""The types of the keywords, for editors and type checkers.

scripts/write_keywords.py writes this file. When the package runs, it asks the program itself.
"""

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Any, Literal, TypedDict

Text = str | int | float | PathLike[str]

# fmt: off'''
TYPES = {
    "": "bool",
    "INT": "int",
    "FLOAT": "float",
    "FLOAT,...": "Sequence[float] | str",
    "TIME": "float | str",
    "SIZE": "str",
    "KEY=VALUES": "Mapping[str, Any]",
}
# Python has more forms for these than a command line has.
RICHER = {"class-weights": "Sequence[float] | Mapping[Any, float] | str", "features": "Any"}
# The package's functions have parameters for these.
PARAMETERS = {
    "import": {"nodes", "edges"},
    "partition": {"parts"},
    "predict": {"pairs", "output", "force"},
}


def type_of(flag: str, facts: dict[str, Any]) -> str:
    kind = facts["type"]
    if kind.startswith("{"):
        choices = kind.strip("{}").split(",")
        return "str" if "@" in kind else f"Literal{json.dumps(choices)}"
    if kind in TYPES:
        return TYPES[kind]
    return RICHER.get(flag, "Text | Sequence[Text]" if facts["repeats"] else "Text")


def fields_of(command: str, flags: dict[str, Any]) -> Fields:
    left_out = RESERVED | PARAMETERS.get(command, set())
    return {
        keyword_of(flag): type_of(flag, facts)
        for flag, facts in flags.items()
        if flag not in left_out
    }


def class_text(name: str, fields: Fields, base: str, inherited: Fields) -> str:
    lines = [f"    {key}: {kind} | None" for key, kind in fields.items() if key not in inherited]
    return "\n".join([f"class {name}({base}, total=False):", *(lines or ["    pass"])])


def main() -> None:
    listed = json.loads(subprocess.check_output([sys.argv[1], "--describe"]))["commands"]
    fields = {command: fields_of(command, flags) for command, flags in listed.items()}
    common = {key: kind for key, kind in fields["train"].items() if key in fields["tune"]}
    classes = [HEAD, class_text("_TrainingKeywords", common, "TypedDict", {})]
    for command in ("train", "tune"):
        name = f"{command.title()}Keywords"
        classes.append(class_text(name, fields[command], "_TrainingKeywords", common))
    for command in ("import", "fetch", "generate", "partition", "evaluate"):
        classes.append(class_text(f"{command.title()}Keywords", fields[command], "TypedDict", {}))
    classes.append(
        class_text("PredictKeywords", fields["predict"], "EvaluateKeywords", fields["evaluate"])
    )
    print("\n\n\n".join(classes))


if __name__ == "__main__":
    main()
