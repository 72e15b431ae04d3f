"""The pages of Acme Cloud, an invented company."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Edition:
    """Everything about the site that the demo changes."""

    pro_price: int = 20
    menu: tuple[str, ...] = ("Pricing", "Changelog", "Status")
    banner: str = "We use cookies to improve your visit."
    served_at: str = "09:14:07"
    token: str = "6f1c09ab77e2"
    status_is_down: bool = False
    new_release: str = ""  # HTML, at the top of the changelog


_LAYOUT = """<!doctype html>
<html lang="en">
<head><meta charset="utf-8"><title>{title} | Acme Cloud</title>
<meta name="csrf-token" content="{edition.token}"></head>
<body>
<header><nav>{menu}</nav></header>
<div class="cookie-banner" role="dialog">{edition.banner} <button>Accept</button></div>
<main><h1>{title}</h1>{content}</main>
<footer>Acme Cloud. Page served at {edition.served_at}, request {edition.token}.</footer>
</body></html>"""

_CONTENT = {
    "Pricing": """
<p>Every plan includes unlimited projects and a 14-day trial. Cancel whenever you like.</p>
<h2>Starter</h2><p>Free for up to three people</p>
<ul><li>5 GB of storage</li><li>Community support</li></ul>
<h2>Pro</h2><p>${edition.pro_price} a month</p>
<ul><li>100 GB of storage</li><li>Support by email</li></ul>
<h2>Business</h2><p>$60 a month</p>
<ul><li>1 TB of storage</li><li>Single sign-on</li></ul>""",
    "Changelog": """{edition.new_release}
<h2>Version 4.2</h2><p>Projects can be exported as a single archive, with their history.</p>
<h2>Version 4.1</h2><p>Search now covers comments and attachments.</p>""",
    "Status": """
<p>All systems are operational.</p>
<table><tr><th>Service</th><th>State</th></tr>
<tr><td>API</td><td>Operational</td></tr><tr><td>Dashboard</td><td>Operational</td></tr></table>""",
}

PATHS = {f"/{title.lower()}": title for title in _CONTENT}


def render(path: str, edition: Edition) -> tuple[int, str]:
    """The status and body of the answer to a request for `path`."""
    title = PATHS.get(path)
    if title is None:
        return 404, "<h1>Not found</h1>"
    if title == "Status" and edition.status_is_down:
        return 503, "<h1>Service unavailable</h1>"
    menu = " ".join(f'<a href="/{entry.lower()}">{entry}</a>' for entry in edition.menu)
    content = _CONTENT[title].format(edition=edition)
    return 200, _LAYOUT.format(title=title, menu=menu, content=content, edition=edition)
