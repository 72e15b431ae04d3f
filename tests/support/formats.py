"""Small feeds, and a short way to ask what changed."""

from lookout.connectors.web import compare


def compared(*bodies, url="https://acme.example/data", **options):
    captures = [body if isinstance(body, bytes) else body.encode() for body in bodies]
    return compare(captures, url=url, **options)


def told(*bodies, **options):
    found = compared(*bodies, **options)
    assert not found.error
    return [(one.section, one.before, one.after) for one in found.changes]


def item(day, *, title=None, text="Fixes.", link=None, guid=None):
    return (
        f"<item><title>{title or f'Release {day}'}</title><guid>{guid or f'r{day}'}</guid>"
        f"<link>{link or f'https://acme.example/r/{day}'}</link>"
        f"<pubDate>{day} Mar 2026 09:00:00 GMT</pubDate>"
        f"<description><![CDATA[{text}]]></description></item>"
    )


def rss(*items, built="1 Apr 2026 09:00:00 GMT"):
    """A number stands for that day's usual item."""
    body = "".join(item(one) if isinstance(one, int) else one for one in items)
    return (
        '<?xml version="1.0"?><rss version="2.0"><channel><title>Acme</title>'
        f"<lastBuildDate>{built}</lastBuildDate>{body}</channel></rss>"
    )
