"""Recognises pages that stand in for the real one: walls, error pages, stubs and empty shells."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ..comparison.blocks import Aside, Block
from ..comparison.volatile import is_filler
from .markup import Element
from .rendering.result import EMPTY_SHELL

_TINY = 400  # characters of content; the page is little more than its message
_SMALL = 1000
_LARGE = 3000  # no wall says this much

_BOT = "the site answered with a bot check or blocked the request"
_LOGIN = "the site asks for a login; give the page `cookies` or `headers`"
_ERROR = "the site answered with an error page"
_STUB = "the page only redirects to another; watch that address instead"

# What such pages say, and an ordinary short page does not.
_MESSAGES = {
    _BOT: (
        r"(?:verify|verifying|confirm|prove|make sure)(?: that)? you(?: are|['’]re) (?:a "
        r"|not a )?(?:human|robot|bot)|are you a (?:robot|human)"
        r"|checking (?:your browser|if the site)|unusual traffic from your"
        r"|you(?: have|['’]ve) been (?:blocked|rate.limited)|press (?:&|and) hold"
        r"|(?:complete|solve) the (?:captcha|security check|challenge)"
        r"|request (?:unsuccessful|rejected)|(?:request|url) (?:was|has been) (?:blocked|rejected)"
        r"|performing security verification|(?:don['’]t|do not) have permission to (?:access|view)"
        r"|enter the characters you see|vous (?:êtes|n['’]êtes pas) un (?:humain|robot)"
        r"|(?:sie|du) (?:ein mensch|kein roboter)|eres (?:un )?humano|人机验证|ロボットではあ"
    ),
    _LOGIN: (
        r"(?:sign|log) ?in to (?:continue|view|see|access)|(?:must|need to) (?:be )?(?:sign"
        r"|log)(?:ged|ed)? ?in|(?:your )?session (?:has )?(?:expired|timed out)"
        r"|(?:login|authentication) (?:is )?required|connectez-vous pour|bitte melden sie sich an"
        r"|inicia sesión para"
    ),
    _ERROR: (
        r"an? (?:\w+ )?(?:error|exception) (?:has )?occurred|something went wrong"
        r"|page\b.{0,40}(?:not (?:be )?found|(?:does not|doesn['’]t|no longer) exists?"
        r"|can['’]t be found|(?:isn['’]t|is not) available)"
        r"|(?:can['’]t|cannot|couldn['’]t|could not) find (?:the|that|this) page"
        r"|(?:url|resource).{0,60} was not found|error establishing a database"
        r"|page contains the following errors|request could not be satisfied"
        r"|upstream connect error|no healthy upstream|une erreur (?:est survenue"
        r"|s['’]est produite)|page (?:introuvable|non trouvée)|pas trouvé la page"
        r"|ein fehler ist aufgetreten|seite.{0,30}nicht gefunden|página no encontrada"
        r"|se ha producido un error|pagina non trovata|página não encontrada|pagina niet gevonden"
        r"|страница не найдена|ページが見つかりません|页面不存在|页面未找到"
    ),
    _STUB: (
        r"^redirecting\b|you (?:are being|will be|should be|are not(?: automatically)?) redirected"
        r"|^(?:object moved|moved permanently)|document has moved|vous allez être redirigé"
        r"|sie werden weitergeleitet"
    ),
    EMPTY_SHELL: (
        r"(?:enable|turn on|activer|activez|aktivieren sie) (?:javascript|js)\b|requires javascript"
        r"|javascript (?:is |must be )?(?:required|disabled|enabled|not available|aktivieren)"
    ),
}
# What they are called, as the whole of a title or first heading.
_TITLES = {
    _BOT: (
        r"just a moment|one moment,? please|attention required"
        r"|access (?:to this page has been )?denied|(?:human|bot|security) (?:verification"
        r"|checkpoint)|robot check|pardon (?:our|the) interruption|too many requests|forbidden"
        r"|(?:request|access) blocked|accès refusé|zugriff verweigert|acceso denegado"
    ),
    _LOGIN: r"unauthori[sz]ed|authorization required",
    _ERROR: (
        r"(?:page |file |site )?not found|(?:internal )?server error|bad (?:gateway|request)"
        r"|service (?:temporarily )?unavailable|gateway time-?out|application error|error|erreur"
        r"|fehler|web server is down|connection timed out|account suspended|welcome to nginx|oops|"
    ),
}
# Words that an ordinary page may use too. They count only if the content vanished as they came.
_HINTS = {
    _BOT: (
        r"forbidden|captcha|\bblocked\b|access denied|rate.limit|too many requests|firewall"
        r"|waiting room|you(?: are|['’]re) (?:now )?in (?:line|(?:the|a) (?:virtual )?queue)"
        r"|your (?:place|position|number) in (?:line|the queue)|warteschlange|file d['’]attente"
        r"|in (?:your|this) (?:country|region)|bloqué|gesperrt|bloquead|temporairement"
        r"|high (?:traffic|demand)"
    ),
    _ERROR: (
        r"\b(?:40[0134]|410|429|50[0234])\b(?![,.]\d)|maintenance|wartung|mantenimiento"
        r"|manutenzione|メンテナンス|\berror\b|erreur|fehler|unavailable|indisponible"
        r"|nicht verfügbar|not found|try again|réessayer|be (?:right )?back|technical difficulties"
        r"|(?:account|site|domain) (?:has been|is) suspended"
    ),
    _LOGIN: (
        r"forgot(?:ten)? (?:your )?password|unauthori[sz]ed|magic link|(?:sign|log).?in link"
        r"|subscribe to (?:continue|read)|before you continue|are you (?:over|at least) (?:18|21)"
        r"|(?:verify|confirm) your age"
    ),
    _STUB: r"redirect|has (?:been )?moved",
}
_CODE = r"(?:(?:http )?(?:error|erreur|fehler|status)?\W{0,3}(?:40[0134]|410|429|5[02][0-4]))"
_MESSAGE_PATTERNS = {why: re.compile(words, re.IGNORECASE) for why, words in _MESSAGES.items()}
_HINT_PATTERNS = {why: re.compile(words, re.IGNORECASE) for why, words in _HINTS.items()}
_TITLE_PATTERNS = {
    why: re.compile(rf"{_CODE}?\W*(?:{words})\W*{_CODE}?", re.IGNORECASE)
    for why, words in _TITLES.items()
}
_TITLE_PARTS = re.compile(r" [-|–—·] ")
_EMPTY_MOUNT = "//div[@id='app' or @id='root' or @id='__next'][not(normalize-space())]"
_FAREWELL = re.compile(
    r"\b(?:discontinu\w+|clos(?:ed|ing)|shut(?:ting)? down|retired|sunset\w*|no longer"
    r"|acquired|filled|ended)\b",
    re.IGNORECASE,
)
_LOGIN_NAME = re.compile(r"(?:sign|log) ?in|connect|connexion|anmeld", re.IGNORECASE)
_LOGIN_HEADING = re.compile(
    r"(?:please )?(?:(?:sign|log)[ -]?(?:in|on)|anmelden|connexion|se connecter|iniciar sesión)"
    r"(?: (?:to|with|or|bei|à|en) .{1,40})?\W*|welcome back\W*",
    re.IGNORECASE,
)
_LOGIN_BUTTON = re.compile(r"(?:continue|(?:sign|log) ?in) with \w+(?: \w+)?", re.IGNORECASE)
_ACCOUNT_FIELD = ".//input[@type='email' or @name='email' or @name='username' or @name='login']"
_STATUS_PAGE = re.compile(
    r"(?<![a-z])(?:status(?! ?(?:code|\d))|health|uptime)(?![a-z])", re.IGNORECASE
)
_STATUS_REPORT = re.compile(
    r"\b(?:operational|investigating|degraded|resolved|outage|monitoring)\b", re.IGNORECASE
)


@dataclass(frozen=True, slots=True)
class Wall:
    reason: str
    certain: bool  # if not, only the loss of what the page used to say can confirm it
    wordless: bool = False  # it says nothing that walls say, and is merely very short


def find_wall(
    root: Element, blocks: Sequence[Block], *, title: str, url: str, is_html: bool
) -> Wall | None:
    # Hidden text counts here: a streamed page arrives hidden, and a script moves it into place.
    prose = sum(len(block.text) for block in blocks if not block.aside and not block.link)
    if prose > _LARGE:
        return None
    content = [block for block in blocks if not block.aside and not is_filler(block.text)]
    content = [block for block in content if not block.hidden] or content
    size = sum(len(block.text) for block in content)
    heading = next((block.text for block in content if block.kind == "heading"), "")
    if not content:
        return _empty_page(root, blocks)
    lines = [title[:300], *(block.text for block in content[:40] if not block.link)]
    # On a status page, trouble is the content.
    reports_status = _STATUS_PAGE.search(f"{url} {title[:300]} {heading}") or (
        size < _LARGE and any(_STATUS_REPORT.search(line) for line in lines)
    )
    only_line = content[0].text if len(content) == 1 and not content[0].text.isdecimal() else ""
    names = [*_TITLE_PARTS.split(title[:300])[:2], heading, only_line]
    for why, pattern in _TITLE_PATTERNS.items():
        found = next((n for n in names if any(map(str.isalnum, n)) and pattern.fullmatch(n)), None)
        # A server's own error page has it in the title; a status page has it in the body.
        if found and not (reports_status and found not in title):
            return Wall(f"{why} (“{found}”)", is_html and min(size, prose) < _SMALL)
    for why, pattern in _MESSAGE_PATTERNS.items():
        if reports_status and why == _ERROR:
            continue
        for line in lines:
            if found := pattern.search(line):
                # Under an ordinary heading, the words may be what the page is about.
                is_the_point = not heading or line in names or line == title
                return Wall(f"{why} (“{found[0]}”)", is_html and size < _TINY and is_the_point)
    if size < _TINY and _redirects(root):
        return Wall(_STUB, certain=not heading)
    if size < _SMALL and (login := _login(root, blocks, names, heading, is_tiny=size < _TINY)):
        return login
    if not reports_status and size < _SMALL:
        for why, pattern in _HINT_PATTERNS.items():
            if any(map(pattern.search, lines)):
                return Wall(why, certain=False)
    is_bare = not heading and size < _TINY and len(lines) == 1  # a few links, and nothing else
    if (is_bare or _is_loading(blocks)) and _has_scripts(root):
        return Wall(EMPTY_SHELL, certain=False)
    if len(content) == 1 and heading and root.xpath(_EMPTY_MOUNT):
        return Wall(EMPTY_SHELL, certain=False)
    if size < _TINY and not reports_status and not any(map(_FAREWELL.search, lines)):
        says = " ".join(block.text for block in content)[:150]
        return Wall(f"nearly all of the page is gone; it says “{says}”", False, wordless=True)
    return None


def _login(
    root: Element, blocks: Sequence[Block], names: Sequence[str], heading: str, *, is_tiny: bool
) -> Wall | None:
    if root.find(".//input[@type='password']") is not None:
        return Wall(_LOGIN, certain=is_tiny and any(map(_LOGIN_NAME.search, names)))
    has_button = any(_LOGIN_BUTTON.fullmatch(block.text) for block in blocks if not block.aside)
    if _LOGIN_HEADING.fullmatch(heading):
        return Wall(_LOGIN, certain=is_tiny and (has_button or bool(root.xpath(_ACCOUNT_FIELD))))
    return Wall(_LOGIN, certain=False) if has_button else None


def _empty_page(root: Element, blocks: Sequence[Block]) -> Wall:
    says_nothing = all(block.aside is Aside.NO_SCRIPT or is_filler(block.text) for block in blocks)
    if _redirects(root):
        return Wall(_STUB, certain=True)
    if _has_scripts(root) or blocks:
        return Wall(EMPTY_SHELL, certain=says_nothing or _is_loading(blocks))
    return Wall("the page has no text", certain=True)


def _is_loading(blocks: Sequence[Block]) -> bool:
    return any(
        not b.aside
        and not b.hidden
        and is_filler(b.text)
        and re.match(r"(?i)load|please|charg|carg", b.text)
        for b in blocks
    )


def _has_scripts(root: Element) -> bool:
    return root.find(".//script") is not None


def _redirects(root: Element) -> bool:
    """A refresh after a long wait, or with no address, only keeps a live page up to date."""
    return any(
        meta.get("http-equiv", "").lower() == "refresh"
        and re.match(r"\s*(?:\d|10)\s*[;,]\s*url", meta.get("content", ""), re.IGNORECASE)
        for meta in root.iter("meta")
    )
