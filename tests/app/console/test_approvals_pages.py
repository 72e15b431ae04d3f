import json

from lookout.core import limits
from support.proposing import propose, propose_a_price, propose_calls
from support.workspaces import write_agent


def buttons(page):
    return page.tree.xpath("//main//button/text()")


def test_a_write_is_made_once_and_can_be_undone(workspace, console):
    assert "Nothing waits" in console.get("/approvals").words
    document = propose_a_price(workspace)
    waiting = console.get("/approvals")
    assert waiting.tree.xpath("//*[@class='added']/text()") == ["+Pro costs $25."]
    assert "Done: edit plans.md" in console.submit(waiting, "Allow").words
    assert "$25" in document.read_text()
    assert not (workspace.root / "trust.json").exists()
    again = console.submit(waiting, "Allow")
    assert (again.status_code, buttons(again)) == (409, [])
    undone = console.submit(console.get("/approvals/writes"), "Undo")
    assert "$20" in document.read_text()
    assert ("Undone" in undone.words, buttons(undone)) == (True, [])


def test_a_past_write_shows_its_diff_whatever_the_document_says_now(workspace, console):
    document = propose_a_price(workspace)
    console.submit(console.get("/approvals"), "Allow")
    document.write_text("Mine.\n")
    past = console.get(console.get("/approvals/writes").tree.xpath("//a[strong]/@href")[0])
    changed = past.tree.xpath("//*[@class='removed' or @class='added']/text()")
    assert changed == ["-Pro costs $20.", "+Pro costs $25."]
    assert "no write number 2" in console.get("/approvals/writes/acme/2").words


def test_always_allow_spares_the_next_wait_until_its_rule_is_removed(workspace, console):
    document = propose_a_price(workspace)
    console.submit(console.get("/approvals"), "Always allow")
    assert propose(workspace, "edit", "plans.md", old_text="$25", new_text="$29") is None
    assert "$29" in document.read_text()
    assert "No lasting rules" in console.submit(console.get("/approvals/rules"), "Remove").words
    assert propose(workspace, "edit", "plans.md", old_text="$29", new_text="$35")


def test_a_deletion_cannot_be_allowed_always(workspace, console):
    document = propose_a_price(workspace)
    console.submit(console.get("/approvals"), "Deny")
    propose(workspace, "manage", "plans.md", action="delete")
    waiting = console.get("/approvals")
    assert buttons(waiting) == ["Allow", "Deny"]
    assert "asks every time, so" in console.submit(waiting, "Allow", answer="always").words
    assert "$20" in document.read_text()


def test_a_persons_edit_survives_both_approval_and_undo(workspace, console):
    document = propose_a_price(workspace)
    original = document.read_text()
    document.write_text("Mine.\n")
    refused = console.submit(console.get("/approvals"), "Always allow")
    assert (refused.status_code, document.read_text()) == (409, "Mine.\n")
    assert not (workspace.root / "trust.json").exists()
    document.write_text(original)
    console.submit(refused, "Allow")
    document.write_text("Mine.\n")
    left = console.submit(console.get("/approvals/writes"), "Undo")
    assert document.read_text() == "Mine.\n"
    assert (workspace.root / left.tree.xpath("//main//code/text()")[0]).read_text() == original


def test_all_of_a_change_is_seen_before_it_is_allowed(workspace, console):
    propose_a_price(workspace, "<b>\u202e52$</b>" + " and more" * 1000 + " THE END")
    waiting = console.get("/approvals")
    assert buttons(waiting) == ["Deny"]
    whole = console.get(waiting.tree.xpath("//a[. = 'Read the whole change']/@href")[0])
    assert "<b>\\u202e52$</b>" in whole.words
    assert ("THE END" in whole.words, "Allow" in buttons(whole)) == (True, True)


def test_pages_hold_each_proposal_once_across_agents(workspace, console, monkeypatch):
    monkeypatch.setattr(limits, "PROPOSALS_PAGE", 2)
    (workspace.root / "knowledge").mkdir()
    for number, agent in enumerate(["acme", "acme", "acme", "globex"]):
        propose(workspace, "create", f"{number}.md", agent, text="New.")
    shown = [
        console.get("/approvals", page=n).tree.xpath("//article//h2/text()") for n in (1, 2, 9)
    ]
    first, last = ["Create 0.md", "Create 1.md"], ["Create 2.md", "Create 3.md"]
    assert shown == [first, last, last]


def test_a_rule_that_became_a_denial_is_not_removed_from_a_stale_page(workspace, console):
    trust = workspace.root / "trust.json"
    trust.write_text(json.dumps({"acme": {"web_fetch": "allow"}}))
    stale = console.get("/approvals/rules")
    trust.write_text(json.dumps({"acme": {"web_fetch": "deny"}}))
    assert "so it was kept" in console.submit(stale, "Remove").words
    assert "deny" in trust.read_text()
    trust.write_text("{")
    assert "not JSON" in console.get("/approvals/rules").words


def test_a_command_that_fails_shows_its_answer_and_is_not_called_done(workspace, console):
    write_agent(workspace, "acme", {"brief": "Watch.", "access": {"shell": "host"}})
    propose_calls(workspace, "acme", {"host_run": {"command": "echo $((6 * 7)); exit 3"}})
    answered = console.submit(console.get("/approvals"), "Allow")
    shown = answered.tree.xpath("//section//pre")[0].text_content()
    assert ("42" in shown, "3" in shown, "Done" in answered.words) == (True, True, False)
