import asyncio
import json
import time

import pytest

from lookout.app.service.health import Health, Heartbeat
from lookout.core import limits
from lookout.core.errors import DefinitionError


@pytest.mark.parametrize(
    ("age", "status"), [(None, 503), (0, 200), (limits.HEALTHY_POLL_SECONDS + 1, 503)]
)
def test_only_a_recent_poll_is_healthy_and_is_followed_by_a_ping(workspace, site, age, status):
    site.put("/ping")
    workspace.settings_file.write_text(f"heartbeat: {site.url('/ping')}\n")
    health = Health(lambda: None if age is None else time.monotonic() - age)
    answer = asyncio.run(health.answer(None))
    assert answer.status_code == status
    assert ("Prefect" in json.loads(answer.body).get("detail", "")) == (status == 503)
    asyncio.run(Heartbeat(workspace, health, pytest.fail).beat())
    assert len(site.requests) == (status == 200)


def test_each_failure_is_told_once_and_without_the_address(workspace, site):
    site.put("/s3cret", status=500)
    workspace.settings_file.write_text("heartbeat: {env: PULSE_URL}\n")
    notices = []
    heartbeat = Heartbeat(workspace, Health(time.monotonic), notices.append)
    for value in ("", "s3cret", site.url("/s3cret")):
        workspace.env_file.write_text(f"PULSE_URL={value}\n")
        asyncio.run(heartbeat.beat())
        asyncio.run(heartbeat.beat())
    for notice, cause in zip(notices, ["is not set", "no http(s) URL", "500"], strict=True):
        assert cause in notice.message
        assert "s3cret" not in notice.message


def test_a_wrong_address_is_refused_without_being_repeated(workspace):
    workspace.settings_file.write_text("heartbeat: ftp://127.0.0.1/s3cret\n")
    with pytest.raises(DefinitionError, match="heartbeat") as refusal:
        workspace.settings()
    assert "s3cret" not in str(refusal.value)
