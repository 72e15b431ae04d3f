import pytest

from lookout.app.cli import main
from lookout.app.cli.showing import show_deliveries
from lookout.memory import outbox
from lookout.memory.store import AgentStore
from support.delivering import deliver_to, rows
from support.slack import FakeSlack
from support.slack_posting import enable_posting, posts


@pytest.fixture
def command(workspace, capsys):
    def call(*arguments):
        code = main(["-w", str(workspace.root), *arguments])
        return code, " ".join("".join(capsys.readouterr()).split())

    return call


def test_what_a_removed_target_missed_is_told_of_and_goes_only_where_asked(
    workspace, site, watcher, command
):
    deliver_to(workspace, site, {"folder": "nwes"}, {"folder": "board"})
    watcher.run()
    deliver_to(workspace, site, {"folder": "news"})
    assert "deliveries retry acme --to" in command("status")[1]
    code, printed = command("deliveries", "retry")
    assert code == 1 and "acme: 2 not sent" in printed
    for unclear in (["--to", "news"], ["--to", "else", "--from", "nwes"], ["--from", "nwes"]):
        assert command("deliveries", "retry", "acme", *unclear)[0] == 2
    assert not (workspace.root / "news").exists()

    assert command("deliveries", "retry", "acme", "--to", "news", "--from", "nwes")[0] == 1
    assert len(list((workspace.root / "news").rglob("*.md"))) == 1
    assert "1 for folder board" in command("deliveries", "discard", "acme")[1]
    assert [(row["target"], row["status"]) for row in rows(workspace)] == [("folder news", "sent")]
    assert command("deliveries", "retry")[0] == 0
    assert "failed" not in command("status")[1]


def test_readdressing_to_a_channel_that_has_the_report_says_so(workspace, site, watcher, command):
    with enable_posting(FakeSlack()) as slack:
        slack.connect(workspace)
        slack.add_channel("news")
        deliver_to(workspace, site, {"slack": "#nwes"}, {"slack": "#news"})
        watcher.run()
        command("deliveries", "retry")
        before = len(posts(slack, "news"))
        deliver_to(workspace, site, {"slack": "#news"})
        code, printed = command("deliveries", "retry", "acme", "--to", "news")
        assert (code, "already has" in printed) == (0, True)
        assert len(posts(slack, "news")) == before


def test_a_waiting_delivery_is_promised_no_service_that_may_be_down(
    workspace, site, watcher, capsys
):
    deliver_to(workspace, site, {"folder": "out"})
    watcher.run()
    with AgentStore(workspace.agent_data_dir("acme")).reading() as transaction:
        show_deliveries(outbox.unsent(transaction))
    assert "or else at the next run" in " ".join(capsys.readouterr().out.split())
