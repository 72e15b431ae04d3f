"""Decides whether a link's new target is noise, and says why."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

from ...core.limits import WEIGHED_CHANGES
from .blocks import Aside, Block
from .fingerprints import digits
from .history import History
from .links import Relink
from .pairing import Pairing
from .targets import TRACKING, Target
from .volatile import ROTATION, is_filler

_MOVED_TOGETHER = 4
_NEAR = 3  # blocks from a text that rotates
# Parts of a page where its download button may stand.
_DOWNLOADS = {Aside.MENU, Aside.HEADER, Aside.SIDEBAR, Aside.OUTSIDE, Aside.CONTROL}
_DOWNLOAD = re.compile(
    r"download|herunterladen|télécharger|descargar|ダウンロード|下载", re.IGNORECASE
)
_CONTROL = re.compile(
    r"\W*(?:(?:page|página|article) )?(?:next|prev(?:ious)?|older|newer|first|last|back|weiter"
    r"|zurück|nächster?|vorheriger?|suivante?|précédente?|siguiente|anterior|[次前]へ|[上下]一页)"
    r"(?: (?:page|posts?|articles?|entries|day|week|month|seite|beitrag))?\W*|\W+"
    r"|(?:load|show) more\b.{0,20}|today"
    r"|(?:share|tweet|random|(?:log|sign) ?(?:in|out)|permalink|permanent link|cite this"
    r"|(?:edit|improve|suggest|view)(?: \w+){0,2} (?:page|source|edits?|history))\b.{0,20}",
    re.IGNORECASE,
)
_SHARING = re.compile(r"/(?:sharer?(?:\.php|Article|-offsite)?|intent/\w+|pin/create/\w+)$")


class LinkJudge:
    def __init__(
        self, relinks: Sequence[Relink], pairing: Pairing, history: History, rotating: set[int]
    ) -> None:
        """`rotating` holds the places of texts that take turns."""
        self.relinks, self.history, self.rotating = relinks, history, rotating
        self.pairing = pairing

    def why_noise(self, relink: Relink) -> str | None:
        if relink.same:
            return relink.same
        if self._is_restamped(relink):
            return TRACKING
        is_download = relink.new.is_file or bool(_DOWNLOAD.search(relink.text))
        if (aside := relink.block.aside) and not (is_download and aside in _DOWNLOADS):
            return aside.value
        # Nothing else excuses a download, which may well be new at every capture.
        if is_download:
            return None
        if _is_control(relink.text) or _is_sharing(relink):
            return "placeholder or control"
        if any(relink.place + step in self.rotating for step in range(-_NEAR, _NEAR + 1)):
            return ROTATION
        if self._moved_with_others(relink):
            return "links moved together"
        if len(self.relinks) <= WEIGHED_CHANGES and self._always_moves(relink):
            return "link that changes at every capture"
        return None

    def _is_restamped(self, relink: Relink) -> bool:
        """A hash that two files share is one of the site's build, and not of their content."""
        stamps = _new_stamp(relink)
        return stamps is not None and len(self._restamped[stamps]) > 1

    @cached_property
    def _restamped(self) -> dict[tuple[str, str] | None, set[str]]:
        paths: defaultdict[tuple[str, str] | None, set[str]] = defaultdict(set)
        for relink in self.relinks:
            paths[_new_stamp(relink)].add(relink.new.path)
        return paths

    def _moved_with_others(self, relink: Relink) -> bool:
        """A site that is reorganised mends many links at once."""
        move, unlisted = _move(relink), self._unlisted
        is_one_of_many = move is not None and len(self._moves[move]) >= _MOVED_TOGETHER
        return is_one_of_many or (len(unlisted) > 1 and relink.old.key in unlisted)

    @cached_property
    def _unlisted(self) -> set[str]:
        """Former targets that the site's own menus dropped too. A new figure is a new edition."""
        moved = {
            one.old.key
            for one in self.relinks
            if not one.same and not one.block.aside and one.old.host == one.new.host
            if digits(one.old.key) == digits(one.new.key)
        }
        return moved and moved & (_in_menus(self.pairing.old) - _in_menus(self.pairing.new))

    @cached_property
    def _moves(self) -> dict[tuple[str, str] | None, set[str]]:
        moves: defaultdict[tuple[str, str] | None, set[str]] = defaultdict(set)
        for relink in self.relinks:
            moves[_move(relink)].add(relink.new.key)
        return moves

    def _always_moves(self, relink: Relink) -> bool:
        form = relink.new.form
        if relink.old.form != form:
            return False
        past = [
            {target.key for target in version.get((relink.text, form), ())}
            for version in self._past_targets
        ]
        return len(past) >= 3 and all(a and b and a.isdisjoint(b) for a, b in pairwise(past))

    @cached_property
    def _past_targets(self) -> list[dict[tuple[str, str], list[Target]]]:
        texts = {relink.text for relink in self.relinks}
        versions: list[dict[tuple[str, str], list[Target]]] = []
        for blocks in self.history.versions:
            versions.append(targets := {})
            for link in (link for block in blocks for link in block.links if link.text in texts):
                target = Target(link.address, link.base)
                targets.setdefault((link.text, target.form), []).append(target)
        return versions


def _in_menus(blocks: Sequence[Block]) -> set[str]:
    menus = (block for block in blocks if block.aside in (Aside.MENU, Aside.SIDEBAR))
    return {Target(link.address, link.base).key for block in menus for link in block.links}


def _is_control(text: str) -> bool:
    """Its target follows from the pages around this one, or from the visit."""
    return bool(_CONTROL.fullmatch(text)) or (is_filler(text) and "more" not in text.lower())


def _is_sharing(relink: Relink) -> bool:
    is_same_form = (relink.old.host, relink.old.path) == (relink.new.host, relink.new.path)
    passes_a_page = relink.new.query.keys() & {"u", "url", "text"}
    return is_same_form and bool(passes_a_page and _SHARING.search(relink.new.path))


def _new_stamp(relink: Relink) -> tuple[str, str] | None:
    """The two hashes, if nothing else differs. A release gives one to all of its downloads."""
    old, new = relink.old, relink.new
    if not old.build or not new.build or _DOWNLOAD.search(relink.text):
        return None
    return (old.build, new.build) if old.key.replace(old.build, new.build) == new.key else None


def _move(relink: Relink) -> tuple[str, str] | None:
    """The folders that a page left and entered, if it kept its name and its site."""
    old, new = relink.old.path.split("/"), relink.new.path.split("/")
    if old == new or old[-1] != new[-1] or relink.old.host != relink.new.host:
        return None
    while old and new and old[-1] == new[-1]:
        del old[-1], new[-1]
    return "/".join(old), "/".join(new)
