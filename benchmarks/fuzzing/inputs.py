"""Makes inputs: samples with a few random edits, with one piece repeated, or deeply nested."""

import ast
import re
from dataclasses import dataclass
from itertools import cycle, product

_AWKWARD = [
    *" \t\n\r\x00\x0b\x1c\x85\xa0\u2028\u200b\u0301\ufeff²٣İß価😀aA01",
    *"!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~",
    *("-1", "1e999", "NaN", "9" * 30, "9" * 5000, "null", "true", "[]", "{}", '""', "\\ud83d"),
    *("&#0;", "&#xd83d;", "%ff", "http://[", "//", "0000-00-00", "9999-12-31T23:59:59-23:00"),
    *("&a ", "*a", "<<: ", "!!int ", "? ", "- ", "> ", "a ", "1 ", "1.", "1,", "a-", "a.", "a\n"),
]
_NESTS = [
    *(("[", "]"), ("(", ")"), ('{"a":', "}"), ("{a: ", "}"), ("*", "*"), ("[", "](a)")),
    *((f"<{tag}>e ", f"</{tag}>") for tag in ("div", "b", "a href=e", "h2", "nav", "li", "del")),
    *(("<table><tr><td>e", "</td></tr></table>"), ("<ul><li>e", "</li></ul>"), ("<a>", "</a>")),
]
_DEPTHS = (490, 5000, 95, 990)  # just under the limits and what the stack holds, and past them
_TOKEN = re.compile(r"\w+|\W")


@dataclass(frozen=True)
class Stretch:
    """A text that can be made as long as wanted."""

    start: str
    piece: str
    end: str
    closing: str = ""

    def of_length(self, length):
        times = max(1, length // len(self.piece + self.closing))
        return self.start + self.piece * times + self.closing * times + self.end

    def __str__(self):
        return f"{self.start[-40:]!r} + n * {self.piece[:80]!r} + {self.end[:20]!r}"


def texts_in(paths):
    """What a parser looks for is written in its code, and in its tests."""
    nodes = (node for path in paths for node in ast.walk(ast.parse(path.read_text())))
    values = (node.value for node in nodes if isinstance(node, ast.Constant))
    texts = (value for value in values if isinstance(value, str) and 0 < len(value) < 200)
    return sorted({text.encode(errors="replace").decode() for text in texts})


def inputs(random, samples, words):
    """Texts, and stretches whose time is to be measured, without end."""
    for depth, (opening, closing) in cycle(product(_DEPTHS, _NESTS)):
        sample = random.choice(samples)
        # Where a value or an element's content starts, if there is such a place.
        at = random.choice([one.end() for one in re.finditer(r">|: ", sample)] or [0])
        value = re.match(r'(?:"[^"]*"|[^<,\n]*)', sample[at:])[0]
        yield sample[:at] + opening * depth + value + closing * depth + sample[at + len(value) :]
        yield stretched(random, sample, words)
        yield from (edited(random, sample, words) for _ in range(3))


def edited(random, sample, words):
    tokens = _TOKEN.findall(sample)
    for _ in range(random.choice((1, 1, 2, 3, 6))):
        at, other = random.randint(0, len(tokens)), random.randint(0, len(tokens))
        choices = ([random.choice(_AWKWARD)], [random.choice(words)], tokens[other : other + 9], [])
        tokens[at : at + random.choice((0, 0, 1, 1, 1, 3))] = random.choice(choices)
    return "".join(tokens)


def stretched(random, sample, words):
    tokens = _TOKEN.findall(sample)
    at = random.randint(0, len(tokens))
    start, end = "".join(tokens[:at]), "".join(tokens[at:])
    if random.random() < 0.15:
        opening, closing = random.choice(_NESTS)
        return Stretch(start, opening, end, closing)
    own = "".join(tokens[at : at + random.choice((1, 2, 4, 9, 30))])
    piece = random.choice((own, own, random.choice(_AWKWARD), random.choice(words)))
    return Stretch(start, piece or " ", random.choice(("", "x", "!")) + end)
