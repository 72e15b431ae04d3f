"""A person must see all that they approve, at a terminal or in a browser."""

import unicodedata


def visible(text: str) -> str:
    """Spells out what a screen would obey or hide."""
    if text.isprintable():
        return text
    return "".join(
        each if each.isprintable() or each == "\t" else _spelled_out(each) for each in text
    )


def visible_lines(preview: str) -> list[str]:
    return [visible(line) for line in preview.replace("\r\n", "\n").removesuffix("\n").split("\n")]


def _spelled_out(character: str) -> str:
    return character if unicodedata.category(character) == "Zs" else ascii(character)[1:-1]
