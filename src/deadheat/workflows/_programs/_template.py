"""A command with placeholders. It is split into words first, so no value is ever shell text."""

import difflib
import os
import re
import shlex
from collections.abc import Collection, Iterable, Mapping
from pathlib import PurePath

_PLACEHOLDER = re.compile(r"(?<!\$)\{(\w(?:[\w .-]*\w)?)(\.\.\.)?\}")
_OPERATOR = re.compile(r"[|&;<>]+")
_SHELL = re.compile(r"(ba|rba|da|z|k|mk|a|ya|c|tc|fi|o|po)?sh[\d.-]*(static|exe)?", re.I)
_HAND_TO_A_SHELL = {"ssh", "su", "runuser", "sg", "flock", "script", "watch", "parallel", "fish"}
_HAND_TO_A_SHELL |= {"cmd", "powershell", "pwsh"}
_CODE = re.compile(r"[$`;|&<>\n]")
_THROUGH_A_SHELL = """sh -c 'program "$1" | tail -1' sh {instance}"""


def split(text: str, escapes: bool = True) -> list[str]:
    """Split text into words by a shell's rules for quotes, and by no others.

    Without `escapes`, and on Windows, a backslash is a character like any other.
    """
    words = shlex.shlex(text, posix=True)
    words.whitespace_split, words.commenters = True, ""
    words.escape = "\\" if escapes and os.name != "nt" else ""
    try:
        return list(words)
    except ValueError as error:
        raise ValueError(f"Cannot split {text} into words: {error}. Mend its quotes.") from None


def _operator(text: str) -> str | None:
    """Return the first operator of a shell that is outside quotes."""
    unquoted = re.sub(r"""\\.|'[^']*'|"(?:\\.|[^"\\])*\"""", "", text)
    found = _OPERATOR.search(unquoted)
    return found[0] if found else None


def _shell_text(arguments: list[str]) -> list[str]:
    """Return those of a shell's arguments that are its options, and the script that -c takes."""
    has_script, values = False, 0
    for at, word in enumerate(arguments):
        if values:
            values -= 1
        elif word.startswith("--"):
            has_script, values = has_script or word == "--command", word.endswith("file")
        elif word.startswith(("-", "+")):
            has_script, values = has_script or "c" in word, word.lower().count("o")
        else:
            return arguments[: at + 1] if has_script else []
    return arguments if has_script else []


class Template:
    """The words of a command. `{name}` is replaced by a value, and `{name...}` by its words."""

    def __init__(self, text: str, escapes: bool = True) -> None:
        self._words, self._escapes = split(text, escapes), escapes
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
        for at, word in enumerate(self._words):
            for found in _PLACEHOLDER.finditer(word):
                if found[1] in known and found[2] and found[0] != word:
                    raise ValueError(f"{found[0]} stands for several words. Put spaces around it.")
            if _SHELL.fullmatch(PurePath(word).name):
                script = " ".join(_shell_text(self._words[at + 1 :]))
                for found in (f for f in _PLACEHOLDER.finditer(script) if f[1] in known):
                    raise ValueError(
                        f"{found[0]} is inside a shell's script, where its value would be run as "
                        f"code. Pass it as an argument, as in: {_THROUGH_A_SHELL}"
                    )

    def admit(self, items: Iterable[Mapping[str, str]]) -> None:
        """Refuse values that a shell would run, wherever one by another name may get them.

        That is in a word that could be a script, and after a program that joins its arguments.
        """
        exposed, handed = set[str](), False
        for word in self._words:
            if handed or re.search(r"[\s;|&]", _PLACEHOLDER.sub("", word)):
                exposed.update(found[1] for found in _PLACEHOLDER.finditer(word))
            handed = handed or PurePath(word).stem.lower() in _HAND_TO_A_SHELL
        for values in items if exposed else ():
            for name in exposed & values.keys():
                if code := _CODE.search(values[name]):
                    raise ValueError(
                        f"The value {values[name]!r} has a {code[0]!r}, and {{{name}}} stands "
                        f"where a shell may run it. Give it a word of its own: {_THROUGH_A_SHELL}"
                    )

    def fill(self, values: Mapping[str, str]) -> list[str]:
        """Return the arguments. Braces that name no value stay as they are."""
        filled = []
        for word in self._words:
            found = _PLACEHOLDER.fullmatch(word)
            if found and found[2] and found[1] in values:
                filled += split(values[found[1]], self._escapes)
            else:
                filled.append(_PLACEHOLDER.sub(lambda each: values.get(each[1], each[0]), word))
        return filled
