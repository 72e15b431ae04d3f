"""Where a link leads, apart from how its address is spelled, tracked and signed."""

import re
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import NamedTuple
from urllib.parse import SplitResult, unquote, unquote_plus, urljoin, urlsplit

SIGNATURE = "link signature"
TRACKING = "link tracking"
SPELLING = "link spelling"
MIRROR = "link to another mirror"

_NESTING = 3  # of addresses in addresses, as redirecting services make them
_FILE = re.compile(
    r"\.(?:pdf|docx?|xlsx?|xlsm|pptx?|od[tsp]|rtf|csv|tsv|epub|ics|parquet|zip|7z|rar|tar|tgz|gz"
    r"|bz2|xz|zst|exe|msix?|dmg|pkg|deb|rpm|apk|ipa|appimage|iso|img|bin|jar|whl|mp3|mp4)$",
    re.IGNORECASE,
)
# Names of parameters are matched as lower-case words joined by `_`.
_SIGNING = re.compile(
    r"x_(?:amz|goog|oss|bz)_.*|(?:aws|google|oss)_?access.*|key_pair_id|response_content_.*|hdn..?"
    r"|(?:.*_)?(?:signature|sig|sign|hmac|\w*token|jwt|\w*nonce|[cx]srf|expires?|expiry|exp|auth"
    r"|authorization|credential|secret|password|(?:api|auth|access)_?key|\w*sess(?:ion)?(?:_?id)?)"
    r"|policy|verify|(?:os_c|php|j)?sid|cfid|zenid|itok|code_challenge"
)
# Too short to be known alone; these count beside a signature.
_SIGNING_COMPANION = re.compile(r"s[eiprtv]|spr|sk[a-z]{1,3}|rsc[a-z]|e|ip|md5|ttl|valid_?\w+")
_SIGN_IN = frozenset({"client_id", "nonce", "redirect_uri"})  # beside these, `state` is a token
_TRACKING = re.compile(
    r"(?:utm|mtm|pk|mc|hsa?|ga|gad|pf_rd|pd_rd|nc|itm|ajs|mkt|vero|oly)_.*|\w*clid|[gw]braid|g[al]"
    r"|hs(?:enc|mi|tc|sc|fp)|igshid|si|spm|trk\w*|(?:i|int|s_)?cid|ocid|cmp(?:id)?|mbid|srsltid"
    r"|(?:.*_)?(?:ref|refer\w+|campaign|tracking|affiliate|aff|visitor|click|client|device|request"
    r"|anonymous|distinct|correlation|impression|experiment)(?:_?(?:id|src|url|code))?"
    r"|source|from|via|placement|position|cb|cache_?bust\w*|no_?cache|rand(?:om)?|rnd|ts|timestamp|"
    r"|rsc"
)
_NAMING = re.compile(
    r"[dfpqv]|(?:uu|gu)?id|ver|rev|hash|sha\d*|md5|key|list|(?:.*_)?(?:file|doc|document|download"
    r"|attachment|asset|media|resource|object|blob|item|product|article|video|report|release|build"
    r"|version|revision|commit|path|link)(?:_?(?:(?:uu|gu)?id|name|key|hash))?"
)
_WORD_BREAK = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])")
_OPAQUE = re.compile(
    r"(?=.*\d)(?:[\da-fA-F-]{16,}|(?=.*[a-z])(?=.*[A-Z])[\w+/=~.-]{16,}"
    r"|(?=(?:.*?\d[a-z]){3})[\da-z]{20,64})"
)
_BUILD = re.compile(r"(?=.*[a-f])(?=.*\d)(?:[\da-f]{7,10}|[\da-f]{12,})")  # a video's id has 11
_VERSION_NAMES = ("v", "ver")
_EPOCH = re.compile(r"[12]\d{9}(?:\d{3})?(?:\.\d+)?")
_CLOCK = re.compile(
    rf"^{_EPOCH.pattern}$|^0\.\d{{8,}}$|\d:\d\d:\d\d|^[A-Z][a-z]{{2}},? \w+ \w+ \d{{4}}"
)
# A session, a referrer, or the time of the site's last deployment.
_VISIT_IN_PATH = re.compile(
    r";\w*(?:sessionid|sessid|sid)=[^/;]*|/\(S\(\w+\)\)|/ref=[^/]*$|(?<=/static)/version\d{10}\b",
    re.IGNORECASE,
)
_SIGNED_SEGMENT = re.compile(r"(?:^|[~&,])(?:exp|expires|hmac|token|sig|signature)=|^s--.{8,}--$")
_DEFAULT_PAGE = re.compile(r"(?:/(?:index|default)\.(?:html?|php|aspx?)|\.html?|(?<!/)/++)$")
_MIRROR_NAME = re.compile(r"(?!v\d)(?:.*\d.*|cdn|dl|downloads?|mirror|static|files|assets)")


class Parameter(NamedTuple):
    written: str
    name: str
    value: str

    @property
    def names_the_target(self) -> bool:
        return bool(_NAMING.fullmatch(self.name) or _FILE.search(self.value or self.written))


class Target:
    def __init__(self, address: str, base: str = "", depth: int = 0) -> None:
        self._depth = depth
        self._parts = SplitResult("", "", address, "", "")
        with suppress(ValueError):  # a broken address is compared as it is written
            self._parts = urlsplit(urljoin(base, address))
        self._is_web = self._parts.scheme in ("", "http", "https")
        self._netloc = self._parts.netloc.rpartition("@")[2]
        self._path = _VISIT_IN_PATH.sub("", self._parts.path)
        self._parameters = [_parameter(p) for p in self._parts.query.split("&") if p]
        self.host = re.sub(r"^www\.|:(?:80|443)$", "", self._netloc.lower())

    @cached_property
    def path(self) -> str:
        if self._parts.scheme in ("tel", "sms"):
            return re.sub(r"\D", "", self._path)
        if not self._is_web:
            return unquote(self._path).lower()
        return _DEFAULT_PAGE.sub("", unquote(self._unsigned_path).removeprefix("./")) + self._route

    @cached_property
    def build(self) -> str | None:
        """The hash in `?v=`, which keeps caches from serving an old copy."""
        versions = (p.value for p in self._parameters if p.name in _VERSION_NAMES)
        return next(filter(_BUILD.fullmatch, versions), None)

    @cached_property
    def is_file(self) -> bool:
        return any(map(_FILE.search, (self._path, *(p.value for p in self._parameters))))

    @property
    def shown(self) -> str:
        """For a report: with no login, signature or tracking."""
        return self._spelled([self._without_nested_noise(p) for p in self._telling])

    @property
    def masked(self) -> str:
        """For a list of noise: all of it, but for the values that may grant access."""
        return self._spelled(
            [
                self._without_nested_noise(p)
                if p in self._telling or p.name.startswith("utm_")
                else f"{p.written.partition('=')[0]}=…"
                for p in self._parameters
            ]
        )

    @cached_property
    def query(self) -> dict[str, tuple[str, ...]]:
        """The parameters that may say what the link leads to."""
        values: dict[str, list[str]] = {}
        for parameter in self._telling:
            inner = self._nested(parameter)
            values.setdefault(parameter.name, []).append(inner.key if inner else parameter.value)
        return {name: tuple(sorted(found)) for name, found in values.items()}

    @cached_property
    def key(self) -> str:
        return f"{self.host}{self.path} {sorted(self.query.items())}"

    @property
    def form(self) -> str:
        """The key without what may be a token, though only its past can tell."""
        path = "/".join("…" if _is_opaque(part) else part for part in self.path.split("/"))
        query = {n: v if n in self._naming else () for n, v in self.query.items()}
        return f"{self.host}{path} {sorted(query.items())}"

    def why_same_as(self, other: "Target") -> str | None:
        """None if the two lead to different things."""
        # Any name may be a tracker's, so one that only comes or goes must be known to matter.
        names = (self.query.keys() & other.query.keys()) | self._naming | other._naming
        if self.path != other.path or any(self.query.get(n) != other.query.get(n) for n in names):
            return None
        if self.host and other.host and self.host != other.host:
            return MIRROR if self.path and _are_mirrors(self.host, other.host) else None
        moved = set(self._parameters) ^ set(other._parameters)
        if self._path != self._unsigned_path or any(_SIGNING.fullmatch(p.name) for p in moved):
            return SIGNATURE
        return TRACKING if moved else SPELLING

    @cached_property
    def _naming(self) -> set[str]:
        return {parameter.name for parameter in self._telling if parameter.names_the_target}

    @cached_property
    def _telling(self) -> list[Parameter]:
        if not self._is_web:
            return []  # the subject of a mail, say
        is_signed = any(_SIGNING.fullmatch(p.name) for p in self._parameters)
        is_sign_in = any(p.name in _SIGN_IN for p in self._parameters)
        telling = [p for p in self._parameters if self._tells(p, is_signed, is_sign_in)]
        # Each network signs its files with parameters of its own, which nobody could list.
        if _FILE.search(self._path) and any(_is_opaque(p.value) for p in self._parameters):
            return [parameter for parameter in telling if parameter.names_the_target]
        return telling

    def _tells(self, parameter: Parameter, is_signed: bool, is_sign_in: bool) -> bool:
        name, value = parameter.name, parameter.value
        if _SIGNING.fullmatch(name) or (is_signed and _SIGNING_COMPANION.fullmatch(name)):
            return False
        if name == "state" and is_sign_in:
            return False
        if _FILE.search(value or parameter.written):
            return True
        if value == self.build and not self.is_file:  # on a file, it may be a hash of the content
            return False
        if _TRACKING.fullmatch(name):
            return False
        if _CLOCK.search(value or parameter.written):
            return parameter.names_the_target and name not in _VERSION_NAMES
        return parameter.names_the_target or not _is_opaque(value or parameter.written)

    @cached_property
    def _unsigned_path(self) -> str:
        """A token in a path is a signature only beside its expiry: alone, it may name an upload."""
        *folders, name = self._path.split("/")
        signed = {folder for folder in folders if _SIGNED_SEGMENT.search(folder)}
        if any(map(_EPOCH.fullmatch, folders)) and any(map(_is_opaque, folders)):
            signed |= {f for f in folders if _EPOCH.fullmatch(f) or _is_opaque(f)}
        return "/".join([*("…" if folder in signed else folder for folder in folders), name])

    @property
    def _route(self) -> str:
        """Other fragments are places on one page."""
        fragment = self._parts.fragment.partition("?")[0]
        return f"#{fragment}" if fragment.startswith(("/", "!")) else ""

    def _nested(self, parameter: Parameter) -> "Target | None":
        is_address = parameter.value.startswith(("http://", "https://", "/"))
        if not is_address or self._depth >= _NESTING:
            return None
        return Target(parameter.value, depth=self._depth + 1)

    def _without_nested_noise(self, parameter: Parameter) -> str:
        inner = self._nested(parameter)
        return (
            f"{parameter.written.partition('=')[0]}={inner.shown}" if inner else parameter.written
        )

    def _spelled(self, query: list[str]) -> str:
        parts = (self._parts.scheme, self._netloc, self._unsigned_path, "&".join(query), "")
        return SplitResult(*parts).geturl() + self._route


def names_a_file(address: str) -> bool:
    return bool(_FILE.search(address.partition("#")[0].partition("?")[0]))


@lru_cache(maxsize=1024)  # the links of a page share most of theirs
def _parameter(written: str) -> Parameter:
    name, _, value = written.partition("=")
    words = filter(None, _WORD_BREAK.split(unquote_plus(name)))
    return Parameter(written, "_".join(words).lower(), unquote_plus(value))


def _is_opaque(text: str) -> bool:
    """Made by a machine, unlike `Annual-Report-2026` or `2026-05-01-120000`."""
    if not _OPAQUE.fullmatch(text):
        return False
    return len(re.findall(r"\d[a-zA-Z]|[a-z][A-Z]", text)) >= 2


def _are_mirrors(first: str, second: str) -> bool:
    (one, domain), (other, other_domain) = (host.partition(".")[::2] for host in (first, second))
    is_numbered = all(
        _MIRROR_NAME.fullmatch(name) and not name.isdecimal() for name in (one, other)
    )
    return domain == other_domain and "." in domain and is_numbered
