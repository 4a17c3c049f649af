"""A command with placeholders. It is split into words first, so no value is ever shell text."""

import difflib
import os
import re
import shlex
from collections.abc import Collection, Mapping
from pathlib import PurePath

_PLACEHOLDER = re.compile(r"(?<!\$)\{(\w(?:[\w .-]*\w)?)(\.\.\.)?\}")
_OPERATOR = re.compile(r"[|&;<>]+")
_SHELLS = {"sh", "bash", "dash", "zsh", "ksh", "ash", "fish"}
_THROUGH_A_SHELL = """sh -c 'program "$1" | tail -1' sh {instance}"""


def split(text: str) -> list[str]:
    """Split text into words by a shell's rules for quotes, and by no others."""
    try:
        return shlex.split(text.replace("\\", "\\\\") if os.name == "nt" else text)
    except ValueError as error:
        raise ValueError(f"Cannot split {text} into words: {error}. Mend its quotes.") from None


def _operator(text: str) -> str | None:
    """Return the first operator of a shell that is outside quotes."""
    unquoted = re.sub(r"""\\.|'[^']*'|"(?:\\.|[^"\\])*\"""", "", text)
    found = _OPERATOR.search(unquoted)
    return found[0] if found else None


class Template:
    """The words of a command. `{name}` is replaced by a value, and `{name...}` by its words."""

    def __init__(self, text: str) -> None:
        self._words = split(text)
        if not self._words:
            raise ValueError("A command is empty. Give the program and its arguments in quotes.")
        if operator := _operator(text):
            raise ValueError(
                f"No shell runs the command {text}, so its {operator} would be an argument. Put it "
                f"in quotes if that is meant, or call a shell: {_THROUGH_A_SHELL}"
            )
        self.names = {found[1] for word in self._words for found in _PLACEHOLDER.finditer(word)}

    def check(self, known: Collection[str]) -> None:
        """Refuse placeholders, among those `known`, that would not end up as plain arguments."""
        for name in sorted(self.names.difference(known)):
            # Other braces may belong to the program, as in awk '{print}'.
            if name in ("candidate", "instance") or difflib.get_close_matches(name, known, 1, 0.8):
                raise ValueError(
                    f"Nothing fills {{{name}}} in the command. Its placeholders can be "
                    f"{', '.join(f'{{{each}}}' for each in sorted(known))}."
                )
        in_shell, script = False, False
        for word in self._words:
            for found in (f for f in _PLACEHOLDER.finditer(word) if f[1] in known):
                if script:
                    raise ValueError(
                        f"{found[0]} is inside a shell's script, where its value would be run as "
                        f"code. Pass it as an argument, as in: {_THROUGH_A_SHELL}"
                    )
                if found[2] and found[0] != word:
                    raise ValueError(f"{found[0]} stands for several words. Put spaces around it.")
            is_flag = word.startswith("-")
            script = (script and is_flag) or (in_shell and bool(re.fullmatch(r"-\w*c\w*", word)))
            in_shell = PurePath(word).name in _SHELLS or (in_shell and is_flag)

    def fill(self, values: Mapping[str, str]) -> list[str]:
        """Return the arguments. Braces that name no value stay as they are."""
        filled = []
        for word in self._words:
            found = _PLACEHOLDER.fullmatch(word)
            if found and found[2] and found[1] in values:
                filled += split(values[found[1]])
            else:
                filled.append(_PLACEHOLDER.sub(lambda each: values.get(each[1], each[0]), word))
        return filled
