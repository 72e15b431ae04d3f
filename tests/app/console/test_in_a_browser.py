"""What a person does, in real Chromium."""

from contextlib import closing

from playwright.sync_api import expect

from lookout.app.operations.brains import Brains
from support.browser import aside
from support.console import Visitor
from support.embeddings import FakeEmbeddings
from support.proposing import propose_a_price
from support.service import Service
from support.workspaces import write_agent


def test_a_write_is_approved_and_undone(workspace, page):
    document = aside(propose_a_price, workspace)
    page.goto("/")
    page.get_by_role("link", name="Approvals 1 waiting").click()
    expect(page.locator(".diff .added")).to_have_text("+Pro costs $25.")
    page.once("dialog", lambda question: question.dismiss())
    page.get_by_role("button", name="Always allow").click()
    page.get_by_role("button", name="Allow", exact=True).press("Enter")
    expect(page.get_by_role("status")).to_have_text("Done: edit plans.md")
    assert "$25" in document.read_text()
    assert not (workspace.root / "trust.json").exists()

    page.get_by_role("link", name="Past writes").click()
    page.once("dialog", lambda question: question.accept())
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_role("status")).to_have_text("Undone: edit plans.md")
    assert "$20" in document.read_text()


def test_a_memory_that_changed_meanwhile_is_a_conflict_until_reloaded(workspace, page):
    write_agent(workspace, "acme", {"brief": "Watch.", "access": {"brains": "write"}})
    brains = Brains(workspace, "acme")
    memory = brains.add("Pro", "Pro costs $20.", []).memory
    content, save = page.locator("[name=content]"), page.get_by_role("button", name="Save")
    page.goto(f"/brains/acme/{memory.id}")
    expect(save).to_be_hidden()
    content.fill("Pro costs $25.")
    brains.edit(memory.id, memory.revision, content="Pro costs $29.")
    save.click()
    expect(page.get_by_role("alert")).to_contain_text("nothing was saved")
    expect(content).to_have_value("Pro costs $25.")

    page.once("dialog", lambda warning: warning.accept())
    page.get_by_role("link", name="Reload").click()
    expect(content).to_have_value("Pro costs $29.")
    content.fill("Pro costs $29 a month.")
    save.click()
    expect(page.get_by_role("status")).to_have_text("Saved.")
    kept = [one.content for one in brains.history(memory.id)]
    assert kept == ["Pro costs $20.", "Pro costs $29.", "Pro costs $29 a month."]


def test_an_empty_workspace_leads_to_a_first_report(workspace, site, chromium):
    pricing = "<main><h1>Pricing</h1><h2>Pro</h2><p>${} a month</p></main>"
    site.put("/pricing", pricing.format(20))
    with Service(workspace) as service:
        visitor = Visitor(service.info.console_url, service.home.password())
        with closing(visitor.client), chromium.signed_in(visitor) as page:
            page.get_by_label("Name", exact=True).fill("acme")
            page.get_by_label("Brief").fill("Tell me when Acme changes its prices.")
            page.get_by_label("Schedule", exact=True).select_option(label="Only when asked")
            page.get_by_label("Add a page").fill(site.url("/pricing"))
            page.get_by_role("button", name="Create agent").click()
            page.get_by_role("button", name="Run now").click()
            expect(page.get_by_role("status")).to_contain_text("The run finished. Now watching")

            site.put("/pricing", pricing.format(25))
            page.get_by_role("button", name="Run now").click()
            expect(page.get_by_role("status")).to_contain_text("$20 → $25")
            page.get_by_role("link", name="Read the report").click()
            expect(page.locator("del").first).to_have_text("$20")
            expect(page.locator("ins").first).to_have_text("$25")
            in_prefect = page.get_by_role("link", name="Open in Prefect").get_attribute("href")
            assert service.ended(in_prefect.rpartition("/")[2])["type"] == "COMPLETED"

            # The other button that needs a service, while there is one.
            with FakeEmbeddings() as provider:
                provider.choose(workspace)
                page.goto("/insights")
                page.get_by_role("button", name="Look for themes now").click()
                expect(page.get_by_role("status")).to_contain_text("0 insights")
