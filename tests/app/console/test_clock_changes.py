import json
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from lookout.app.cli import status
from lookout.app.console import visit
from support.clocks import HOURLY, NIGHTLY, ZONE, nights
from support.console import Console
from support.workspaces import lookout_here, write_agent

AGENTS = {"hourly": HOURLY, "nightly": NIGHTLY}


def test_status_and_the_console_give_the_real_next_run_as_clocks_change(workspace, monkeypatch):
    class Clock(datetime):
        now = staticmethod(lambda _zone: now)

    workspace.settings_file.write_text(f"timezone: {ZONE}\n")
    for name, cron in AGENTS.items():
        write_agent(workspace, name, {"brief": "Watch.", "schedule": cron})
    with Console(workspace) as console:
        for module in (status, visit):
            monkeypatch.setattr(module, "datetime", Clock)
        for start, _, times in nights(2030):
            for hours in (24, 24.5, 25, 25.5, 26):
                now = start + timedelta(hours=hours)
                due = [min(time for time in times[cron] if time > now) for cron in AGENTS.values()]
                agents = json.loads(lookout_here(workspace, "status", "--json").stdout)["agents"]
                shown = console.get("/").tree.xpath("//li[@class='agent']//time")
                for told in ([a["next_run"] for a in agents], [t.get("datetime") for t in shown]):
                    assert [datetime.fromisoformat(one).astimezone(UTC) for one in told] == due
                table = lookout_here(workspace, "status").stdout
                for time, element in zip(due, shown, strict=True):
                    on_the_wall = f"{time.astimezone(ZoneInfo(ZONE)):%H:%M}"
                    assert on_the_wall in table and on_the_wall in element.get("title")
