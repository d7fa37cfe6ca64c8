"""Prints docs/reference.md, from the commands and flags that the program describes.

Usage:
    python3 scripts/write_reference.py build/halognn > docs/reference.md
"""

import itertools
import json
import re
import subprocess
import sys
import textwrap
from collections.abc import Iterator
from typing import Any

Facts = dict[str, Any]

HEAD = """# Reference of commands and flags

`scripts/write_reference.py` writes this page from the program's own tables of settings, so change
it there. `halognn COMMAND --help` prints the first sentence of each entry, and `halognn --describe`
prints all of them as JSON. `halognn --version` gives the build's commit and libraries.

A flag of `import`, `train` or `tune` may also stand in the file of `--config`, without its dashes.
In Python it is a keyword, with underscores."""


def wrapped(text: str, indent: str = "") -> str:
    return textwrap.fill(
        text, 100, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )


def sentences(facts: Facts) -> str:
    """A summary is written for a terminal, so its flags still need their backquotes."""
    summary = re.sub(r"(?<!\S)--[a-z-]+", r"`\g<0>`", facts["help"]).replace("*", r"\*")
    return f"{summary}. {facts['details']}".strip()


def entry(facts: Facts) -> str:
    default = f" (default: `{facts['default']}`)" if facts["default"] else ""
    return wrapped(f"- **`{facts['usage']}`**{default}. {sentences(facts)}", "  ")


def section(command: str, about: Facts, flags: Facts, homes: dict[str, str]) -> Iterator[str]:
    """`homes` has the command under which each entry stands, so that none is repeated."""
    yield f"## {command}"
    yield wrapped(sentences(about))
    yield f"    {about['example']}"
    if about["arguments"]:
        yield "\n".join(map(entry, about["arguments"].values()))
    shared: dict[str, list[str]] = {}
    for group, members in itertools.groupby(flags.items(), lambda item: item[1]["group"]):
        own = []
        for flag, facts in members:
            home = homes.setdefault(entry(facts), command)
            if home == command:
                own.append(entry(facts))
            else:
                shared.setdefault(home, []).append(f"`--{flag}`")
        if own:
            yield f"### {group}"
            yield "\n".join(own)
    for home, names in shared.items():
        yield wrapped(f"It also takes {', '.join(names)}, as {link(home)} does.")


def link(command: str) -> str:
    return f"[`{command}`](#{command.replace(' ', '-')})"


def main() -> None:
    program = json.loads(subprocess.check_output([sys.argv[1], "--describe"]))
    about, flags = program["about"], program["commands"]
    homes: dict[str, str] = {}
    # What many commands share is explained where most readers will look for it.
    order = sorted(about, key=lambda command: (command != "train", command != "import"))
    sections = {name: list(section(name, about[name], flags[name], homes)) for name in order}
    rows = [f"| {link(command)} | {facts['help']} |" for command, facts in about.items()]
    table = "\n".join(["| Command | What it does |", "|---|---|", *rows])
    print("\n\n".join([HEAD, table, *itertools.chain(*(sections[name] for name in about))]))


if __name__ == "__main__":
    main()
