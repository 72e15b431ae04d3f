"""Where the console listens, and the names under which it answers. Light to import."""

from dataclasses import dataclass
from urllib.parse import urlsplit

from ...core.errors import UsageError
from ...flows.server.ports import LOOPBACK, OWN_HOSTS


def checked_url(written: str) -> str:
    """The origin alone, as a browser sends it."""
    try:
        parts = urlsplit(written.strip().lower())
        usual_port = {"http": ":80", "https": ":443"}[parts.scheme]
        if parts.hostname and "@" not in parts.netloc and not parts.path.strip("/"):
            return f"{parts.scheme}://{parts.netloc.removesuffix(usual_port)}"
    except (KeyError, ValueError):
        pass
    raise UsageError(
        "--console-url takes an address with no path, such as https://lookout.example.com, "
        f"not `{written}`"
    )


@dataclass(frozen=True)
class Address:
    port: int
    public_url: str | None = None  # of a proxy or a published port in front of it

    @property
    def url(self) -> str:
        return self.public_url or f"http://{LOOPBACK}:{self.port}"

    def origins_at(self, host: str) -> set[str]:
        """Those that may write, given a request's Host header. Empty if that is not ours."""
        public = {self.public_url} if self.public_url else set[str]()
        name, _, port = host.lower().partition(":")
        if name in OWN_HOSTS and (port or "0").isdecimal():  # any port: a tunnel may change it
            return {f"http://{host.lower()}", *public}
        return {url for url in public if urlsplit(url).netloc == host.lower()}
