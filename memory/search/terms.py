"""Turns text into the terms that are matched."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from functools import cache
from itertools import chain, pairwise
from typing import Any, cast

import Stemmer

from ...core import limits

# Thai, Lao, Myanmar, Khmer, kana and Han put no space between words; Korean joins on its particles.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7af"
_LETTER = rf"(?:[^\W\d_{_UNSPACED}]|[\u0900-\u0963\u0970-\u0dff])"  # with Indic vowel signs
_RUN = rf"(?:{_LETTER}|\d)+"
_WORD = re.compile(rf"([{_UNSPACED}]+)|({_RUN}(?:(?:[-_.]|(?<=\d),(?=\d)){_RUN})*)")
_PART = re.compile(rf"{_LETTER}+|\d+(?:[.,]\d+)*")
_ACCENT = re.compile("[\u0300-\u036f\u00ad]")
_CONTRACTION = re.compile("(?<=[a-z])(?:n['\u2019]t|['\u2019](?:s|d|m|ll|re|ve))\\b")
_THOUSANDS = re.compile(r"([1-9]\d{0,2}([.,])\d{3}(?:\2\d{3})*)(?:(?!\2)[.,](\d\d))?")
_AROUND_A_WORD = '.,:;!?()"$'
_COMMON = re.compile(
    "a|about|an|and|any|are|as|at|be|been|being|but|by|can|could|did|do|does|for|from|had|has|have"
    "|he|her|him|his|how|i|if|in|into|is|it|its|me|my|of|on|or|our|she|should|so|some|than|that|the"
    "|their|them|there|these|they|this|those|to|was|we|were|what|when|where|which|who|whom|why"
    "|will|with|would|you|your"
)


class Splitter:
    """Remembers the words that it has met, so make one for a batch and let it go."""

    def __init__(self) -> None:
        stem = cast(Any, Stemmer).Stemmer("english", 0).stemWord  # it ships no types

        @cache
        def of_chunk(chunk: str) -> tuple[str, ...]:
            word = chunk.strip(_AROUND_A_WORD).lower()
            if chunk.isascii() and len(word) <= limits.SEARCH_WORD_CHARACTERS:
                if word.isalpha():  # most are, and need none of the patterns
                    return (stem(word),)
                if word.isdecimal():
                    return (word,)
            return tuple(_terms(chunk, stem))

        self._of_chunk = of_chunk

    def terms(self, text: str) -> list[str]:
        return list(chain.from_iterable(map(self._of_chunk, text.split())))


def query_terms(query: str) -> list[str]:
    """Each once. Words such as `the` count only in a query that has no others."""
    splitter = Splitter()
    telling = [word for word in query.split() if not _COMMON.fullmatch(_folded(word).strip("?!.,"))]
    terms = splitter.terms(" ".join(telling)) or splitter.terms(query)
    return list(dict.fromkeys(terms))


def _folded(text: str) -> str:
    if not text.isascii():
        text = unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text)))
    return _CONTRACTION.sub("", text.casefold())


def _terms(chunk: str, stem: Callable[[str], str]) -> Iterator[str]:
    for unspaced, word in _WORD.findall(_folded(chunk)):
        yield from unspaced
        yield from map("".join, pairwise(unspaced))
        parts = _PART.findall(word)
        if len(parts) > 1:  # ERR_TLS-42 matches whole, however it is joined, and by each part
            yield "".join(parts)[: limits.SEARCH_WORD_CHARACTERS]
        for whole in parts:
            part = whole[: limits.SEARCH_WORD_CHARACTERS]
            yield from _numbers(part) if part[0].isdecimal() else [stem(part)]


def _numbers(written: str) -> list[str]:
    """1,299.00 and 1.299 are 1299; 29,90 is 29.90; 2.4.1 is also found as 2.4 and as 2."""
    if grouped := _THOUSANDS.fullmatch(written):
        pieces = [grouped[1].replace(grouped[2], ""), *filter(None, [grouped[3]])]
    else:
        pieces = re.split("[.,]", written)
    starts = [".".join(pieces[: count + 1]) for count in range(min(len(pieces), 4))]
    return starts + pieces[1:] if "," in written and not grouped else starts  # a row of a CSV file
