"""A corpus in memory, ready to be searched. It follows a change without starting over."""

from array import array
from collections.abc import Container, Hashable, Sequence
from typing import NamedTuple

import numpy as np

from ..embeddings.vectors import Matrix, Vectors, content_hash
from .corpus import Corpus, Passage
from .meanings import Meanings
from .ranking import Matches, Weights, fused
from .terms import Splitter, query_terms
from .words import Slots, Words

_BYTES_A_PASSAGE = 500  # beside its text
_NEARNESS = 0.2  # of the way from an unrelated text's cosine up to 1
_NEVER = object()


class Hit(NamedTuple):
    key: str
    score: float  # comparable only within one search


class Meaning(NamedTuple):
    model: str
    query: Matrix
    unrelated: Matrix  # of another query, to show what this model's cosines are when nothing fits


class Index:
    """Blocks on disk, and is for one thread at a time."""

    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        self._stamp: Hashable = _NEVER
        self._meanings: Meanings | None = None
        self._clear()

    @property
    def size(self) -> int:
        """In bytes, roughly."""
        passages = self._characters + len(self._hashes) * _BYTES_A_PASSAGE
        vectors = self._meanings.size if self._meanings else 0
        return passages + vectors + self._words.size + self._titles.size

    def refresh(self) -> None:
        if (stamp := self.corpus.stamp()) != self._stamp:
            self._hold(self.corpus.passages())
            self._stamp = stamp
        if self._meanings and self._meanings.refresh():
            self._rows = None

    def search(
        self,
        query: str,
        meaning: Meaning | None,
        limit: int,
        among: Container[str] | None = None,
        drafts: Sequence[Passage] = (),
        weights: Weights | None = None,
    ) -> list[Hit]:
        """`drafts` count as part of the corpus in this search alone."""
        if meaning and not (self._meanings and self._meanings.model == meaning.model):
            self._meanings, self._rows = Meanings(Vectors(self.corpus), meaning.model), None
        self.refresh()
        own = self._passages
        try:
            if drafts:
                self._hold([*own, *drafts])
            return self._best(query, meaning, limit, among, weights or Weights())
        finally:
            if drafts:
                self._hold(own)

    def _best(
        self,
        query: str,
        meaning: Meaning | None,
        limit: int,
        among: Container[str] | None,
        weights: Weights,
    ) -> list[Hit]:
        places = np.arange(len(self._passages))
        if among is not None:
            places = places[np.array([one.key in among for one in self._passages], bool)]
        terms = query_terms(query)
        if not (terms and len(places) and limit > 0):
            return []
        cosines, usual = np.full(len(places), np.nan, np.float32), 0
        slots = self._order[places]
        if meaning and self._meanings:
            if self._rows is None:
                self._rows = self._meanings.rows(self._hashes)
            cosines = self._meanings.cosines(meaning.query)[self._rows[slots]]
            usual = self._meanings.usual_cosine(meaning.unrelated)
        matches = Matches(
            words=self._words.bm25(terms)[slots],
            title=self._titles.held(terms)[slots],
            lengths=self._words.lengths[slots],
            cosines=cosines,
            seconds=self._seconds[places],
            is_part=self._is_part[places],
        )
        scores = fused(matches, weights, least_cosine=usual + _NEARNESS * (1 - usual))
        last = np.partition(scores, -min(limit, len(scores)))[-min(limit, len(scores))]
        best = np.flatnonzero((scores >= last) & (scores > -np.inf))
        best = best[np.argsort(scores[best], kind="stable")][::-1][:limit]  # the newer of equals
        return [Hit(self._passages[int(places[one])].key, float(scores[one])) for one in best]

    def _hold(self, passages: Sequence[Passage]) -> None:
        if len(self._hashes) > 2 * len(passages) + 1000:  # most slots are empty
            self._clear()
        splitter, slot_of = Splitter(), self._slots.get
        slots = np.array([slot_of(one, -1) for one in passages], np.intp)
        for place in np.flatnonzero(~np.isin(self._order, slots)).tolist():
            self._remove(self._passages[place], splitter)
        for place in np.flatnonzero(slots < 0).tolist():
            slots[place] = self._add(passages[place], splitter)
        self._arrange(passages, slots)

    def _add(self, passage: Passage, splitter: Splitter) -> int:
        self._slots[passage] = slot = len(self._hashes)
        title = splitter.terms(passage.title)
        self._words.add(title + splitter.terms(passage.text))
        self._titles.add(title)
        self._hashes.append(content_hash(passage))
        self._times.append(passage.created.timestamp() if passage.created else np.nan)
        self._title_hashes.append(hash(passage.title))
        self._characters += len(passage.text)
        return slot

    def _remove(self, passage: Passage, splitter: Splitter) -> None:
        slot, title = self._slots.pop(passage), splitter.terms(passage.title)
        self._words.remove(slot, title + splitter.terms(passage.text))
        self._titles.remove(slot, title)
        self._hashes[slot] = b""
        self._characters -= len(passage.text)

    def _arrange(self, passages: Sequence[Passage], slots: Slots) -> None:
        seconds = np.array(self._times, np.float64)[slots]
        by_time = np.argsort(seconds, kind="stable")
        places: list[int] = by_time.tolist()
        self._passages: list[Passage] = [passages[place] for place in places]
        self._seconds, self._order = seconds[by_time], slots[by_time]
        titles = np.array(self._title_hashes, np.int64)[self._order]
        _, which, counts = np.unique(titles, return_inverse=True, return_counts=True)
        self._is_part = counts[which] > 1
        self._rows = None

    def _clear(self) -> None:
        self._words, self._titles = Words(), Words()
        self._slots: dict[Passage, int] = {}
        self._hashes: list[bytes] = []  # by slot, as the next two
        self._times, self._title_hashes = array("d"), array("q")
        self._characters = 0
        self._arrange([], np.empty(0, np.intp))
