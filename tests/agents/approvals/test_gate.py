"""The gate, over the real knowledge tools and a real store."""

import asyncio
import json
import signal
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest

from lookout.agents.access import Access
from lookout.agents.approvals.gate import Gate
from lookout.agents.approvals.trust import Entry, Trust
from lookout.agents.history import store_of
from lookout.connectors.shared import Shared
from lookout.connectors.tool import Bench, Tool
from lookout.core import limits
from lookout.core.errors import ToolError
from lookout.memory import proposals
from support.prompting import Person
from support.workspaces import COMMAND, write_agent

SECRET = "Globex will sign on Friday if we cut the Team plan by a third"


class Shift:
    """One run's use of the gate."""

    def __init__(self, workspace, *answers, minutes=0):
        agent = workspace.agent("acme")
        context = workspace.context(Shared(), datetime.now(UTC) + timedelta(minutes=minutes))
        self.bench = Bench(
            workspace.root, "acme", "run-1", context, store_of(workspace, "acme"), []
        )
        self.person = Person(*answers) if answers else None
        self.gate = Gate(workspace, agent, self.bench, self.person)
        self.tools = {tool.name: tool for tool in agent.access.tools(self.bench)}

    def call(self, tool, /, **arguments):
        return asyncio.run(self.gate.call(self.tools.get(tool, tool), arguments))

    def edit(self, old, new, path="plans.md"):
        self.call("knowledge_read", path=path)
        return self.call("knowledge_edit", path=path, old_text=old, new_text=new)

    def propose(self, old="$20", new="$25"):
        self.edit(old, new)
        return self.gate.waiting()[-1].id


def define(workspace, level="create", **switches):
    definition = {"brief": "Watch.", "access": {"knowledge": level}, "approvals": switches}
    write_agent(workspace, "acme", definition)


@pytest.fixture(autouse=True)
def document(workspace):
    define(workspace)
    path = workspace.root / "knowledge" / "plans.md"
    path.parent.mkdir()
    path.write_text("Pro costs $20.\n")
    return path


@pytest.fixture
def noting(monkeypatch):
    """A low-risk tool that writes at once, and the list that it writes to."""
    notes = []

    async def note(text: str, tags: tuple[str, ...] = ()) -> str:
        notes.append((text, tags))
        return "Noted."

    tool, tools = Tool("knowledge", "low", note, writes=True), Access.tools
    monkeypatch.setattr(Access, "tools", lambda self, bench: [*tools(self, bench), tool])
    return notes


@pytest.mark.parametrize(
    ("answer", "asks_again", "next_run_asks", "asks_in_11_minutes"),
    [
        ("allow", True, True, True),
        ("allow_run", False, True, True),
        ("allow_briefly", False, False, True),
        ("allow_always", False, False, False),
    ],
)
def test_each_grant_lasts_as_long_as_it_says(
    workspace, document, answer, asks_again, next_run_asks, asks_in_11_minutes
):
    first = Shift(workspace, answer, "allow")
    first.edit("$20", "$21")
    assert "-Pro costs $20.\n+Pro costs $21." in first.person.prompts[0].preview
    first.edit("$21", "$22")
    (second := Shift(workspace, "allow", minutes=9)).edit("$22", "$23")
    (third := Shift(workspace, "allow", minutes=11)).edit("$23", "$24")
    asked = (first.person.prompts[1:], second.person.prompts, third.person.prompts)
    assert tuple(map(bool, asked)) == (asks_again, next_run_asks, asks_in_11_minutes)
    assert document.read_text() == "Pro costs $24.\n"


@pytest.mark.parametrize(("answer", "prompts"), [("deny", 2), ("deny_always", 1)])
def test_a_denied_write_is_neither_made_nor_proposed(workspace, document, answer, prompts):
    shift = Shift(workspace, answer, answer)
    for _ in range(2):
        with pytest.raises(ToolError, match="denie"):
            shift.edit("$20", "$25")
    assert len(shift.person.prompts) == prompts
    assert (document.read_text(), shift.gate.waiting()) == ("Pro costs $20.\n", [])


def test_high_risk_asks_despite_a_rule_and_takes_no_grant(workspace, document):
    define(workspace, writes_without_asking=True)
    Trust(workspace.root).remember("acme", "knowledge_manage", Entry("allow"))
    shift = Shift(workspace, "allow_always")
    shift.call("knowledge_read", path="plans.md")
    assert "waits" in shift.call("knowledge_manage", action="delete", path="plans.md")
    assert shift.person.prompts[0].answers == ("allow", "deny", "deny_always")
    assert document.exists()


def test_a_person_who_left_is_not_asked_again(workspace):
    shift = Shift(workspace, None)
    shift.propose()
    shift.propose("$25", "$30")
    assert len(shift.person.prompts) == 1


@pytest.mark.parametrize("switch", ["keep_going", "reads_without_asking"])
def test_a_manual_agent_has_no_model_while_unattended(workspace, switch):
    assert Shift(workspace).gate.why_no_model() is None
    define(workspace, **{switch: False})
    assert switch in Shift(workspace).gate.why_no_model()
    assert Shift(workspace, "allow").gate.why_no_model() is None


def test_reads_and_rounds_ask_when_switched_to(workspace):
    define(workspace, keep_going=False, reads_without_asking=False)
    shift = Shift(workspace, "allow", "allow", "deny")
    assert "$20" in shift.call("knowledge_read", path="plans.md")
    assert [asyncio.run(shift.gate.may_go_on("read")) for _ in range(3)] == [True, False, False]
    with pytest.raises(ToolError, match="nobody is there"):
        shift.call("knowledge_read", path="plans.md")
    assert shift.gate.waiting() == []


def test_a_broken_trust_file_stops_every_tool_and_approval(workspace, command):
    proposal = (shift := Shift(workspace)).propose()
    Trust(workspace.root).path.write_text('{"acme": {"knowledge_read": "deny"')
    assert "trust.json:1" in shift.gate.why_no_model()
    with pytest.raises(ToolError, match="broken"):
        shift.call("knowledge_read", path="plans.md")
    assert command("approvals", "approve", proposal)[0] == 2


def test_edits_in_later_runs_build_on_a_proposal_and_replace_it(workspace, document, command):
    first, second = Shift(workspace).propose(), Shift(workspace).propose("Pro", "Team")
    assert [one["id"] for one in json.loads(command("approvals", "--json")[1])] == [second]
    assert "1 proposal waits" in command("status")[1]
    assert "+Team costs $25." in command("approvals", "show", second[:4].upper())[1]
    assert "was replaced" in command("approvals", "approve", first)[1]
    assert document.read_text() == "Pro costs $20.\n"
    assert command("approvals", "approve", second)[0] == 0
    assert document.read_text() == "Team costs $25.\n"
    assert "Nothing waits" in command("approvals")[1]


def test_a_grant_does_not_carry_a_waiting_proposal_through(workspace, document):
    Shift(workspace).propose()
    define(workspace, writes_without_asking=True)
    Shift(workspace).edit("Pro", "Team")
    assert document.read_text() == "Pro costs $20.\n"
    (shift := Shift(workspace, "allow")).edit("costs", "is")
    assert (document.read_text(), shift.gate.waiting()) == ("Team is $25.\n", [])


def test_approving_needs_the_row_no_deny_rule_and_the_same_document(workspace, document, command):
    proposal = Shift(workspace).propose()

    def refusal():
        code, said = command("approvals", "approve", proposal)
        assert code == 1 and "$25" not in document.read_text()
        return said

    define(workspace, "read")
    assert "no longer grants `knowledge_edit`" in refusal()
    define(workspace)
    Trust(workspace.root).remember("acme", "knowledge_edit", Entry("deny"))
    assert "denies `knowledge_edit`" in refusal()
    assert "knowledge_edit" in command("approvals", "rules")[1]
    assert command("approvals", "revoke", "acme", "knowledge_edit")[0] == 0
    document.write_text("Pro costs $20, says Ana.\n")
    assert "It still waits" in refusal()
    assert command("approvals", "deny", proposal)[0] == 0
    document.write_text("Pro costs $20.\n")
    assert "was denied" in refusal()


def test_a_deny_rule_covers_every_tool_that_had_a_part(workspace, command):
    shift = Shift(workspace)
    shift.call("knowledge_create", path="new.md", text="One.\n")
    shift.edit("One", "Two", path="new.md")
    Trust(workspace.root).remember("acme", "knowledge_create", Entry("deny"))
    [proposal] = shift.gate.waiting()
    assert "denies `knowledge_create`" in command("approvals", "approve", proposal.id)[1]


def test_of_two_who_approve_at_once_one_applies_it(workspace, document):
    approve = [COMMAND, "-w", workspace.root, "approvals", "approve", Shift(workspace).propose()]
    racing = [subprocess.Popen(approve, stderr=subprocess.PIPE, text=True) for _ in range(2)]
    assert "applied already" in "".join(one.communicate()[1] for one in racing)
    assert sorted(one.returncode for one in racing) == [0, 1]
    assert document.read_text() == "Pro costs $25.\n"


DYING = """
import os, sys
from lookout.agents.approvals import applying
from lookout.app.cli import main
apply = applying.apply_plan
async def die(*arguments):
    if sys.argv[1] == "after":
        await apply(*arguments)
    os.kill(os.getpid(), 9)
applying.apply_plan = die
main(sys.argv[2:])
"""


@pytest.mark.parametrize(("when", "code"), [("before", 0), ("after", 1)])
def test_an_approval_that_was_killed_is_applied_once(workspace, document, command, when, code):
    approve = ["approvals", "approve", Shift(workspace).propose("$20", "$20 or $25")]
    killed = subprocess.run([sys.executable, "-c", DYING, when, "-w", workspace.root, *approve])
    assert killed.returncode == -signal.SIGKILL
    assert "cut short" in command("approvals")[1]
    assert command(*approve)[0] == code
    assert document.read_text() == "Pro costs $20 or $25.\n"


def test_after_withheld_text_even_a_low_risk_write_waits_with_its_arguments(
    workspace, noting, command
):
    define(workspace, writes_without_asking=True)
    Trust(workspace.root).remember("acme", "note", Entry("allow"))
    shift = Shift(workspace)
    assert shift.call("note", text="before") == "Noted."
    shift.bench.ledger.withheld.append(SECRET)
    for _ in range(2):
        assert "waits" in shift.call("note", text="after", tags=("deal",))
    [proposal] = shift.gate.waiting()
    assert noting == [("before", ())]
    first, second = (command("approvals", "approve", proposal.id) for _ in range(2))
    assert (first[0], second[0]) == (0, 1)
    assert "│ Noted." in first[1]
    assert noting[1:] == [("after", ("deal",))]


def test_approving_for_always_writes_a_rule_and_says_so(workspace, command):
    code, said = command("approvals", "approve", Shift(workspace).propose(), "--always")
    assert code == 0 and "acme may use `knowledge_edit` without asking" in said
    assert Trust(workspace.root).rule("acme", "knowledge_edit", datetime.now(UTC)) == "allow"


def test_a_call_whose_approval_was_cut_short_is_not_tried_again(workspace, noting, command):
    shift = Shift(workspace)
    shift.bench.ledger.withheld.append(SECRET)
    shift.call("note", text="once")
    [proposal] = shift.gate.waiting()
    with shift.bench.store.writing() as transaction:
        proposals.set_status(transaction, proposal, "applying")
    assert "not tried twice" in command("approvals", "approve", proposal.id)[1]
    assert (noting, shift.gate.waiting()) == ([], [])


def test_a_message_cannot_be_split_over_arguments_or_edits(workspace, noting):
    shift = Shift(workspace)
    shift.bench.ledger.withheld.append(SECRET)
    with pytest.raises(ToolError, match="repeats a Slack message"):
        shift.call("note", text=SECRET[:25], tags=[SECRET[25:45], SECRET[45:]])
    shift.edit("$20.", SECRET[:30] + "@")
    with pytest.raises(ToolError, match="repeats a Slack message"):
        shift.edit("@", SECRET[30:])


def test_proposals_stop_at_their_limit_but_can_still_be_replaced(workspace, monkeypatch):
    monkeypatch.setattr(limits, "PROPOSALS_WAITING", 1)
    (shift := Shift(workspace)).propose()
    with pytest.raises(ToolError, match="wait already"):
        shift.call("knowledge_create", path="new.md", text="One.\n")
    assert [shift.propose("$25", "$30")] == [one.id for one in shift.gate.waiting()]
