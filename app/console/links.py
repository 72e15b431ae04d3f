"""Links that sign in. One soon lapses, so a log that holds it is no key. Light to import."""

from itsdangerous import BadSignature, TimestampSigner

from ...core import limits


def sign_in_link(console_url: str, password: str) -> str:
    return f"{console_url}/sign-in?key={_signer(password).sign('in').decode()}"


def is_live(key: str, password: str) -> bool:
    try:
        _signer(password).unsign(key, max_age=limits.SIGN_IN_LINK_SECONDS)
    except BadSignature:
        return False
    return True


def _signer(password: str) -> TimestampSigner:
    return TimestampSigner(password, salt="sign-in link")
