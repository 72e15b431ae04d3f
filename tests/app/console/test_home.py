"""The list of agents, and an agent's overview. Run now and retry are tested with a service."""

import shutil

from lookout.agents.holding import Notes
from lookout.agents.routing import Owner
from lookout.core import limits
from support.delivering import deliver_to, rows, run_and_send
from support.priced import price_page, watch_price
from support.workspaces import write_agent

MARKUP = '<img src=x onerror="alert(1)">'


def texts(answer, path):
    return [" ".join(node.text_content().split()) for node in answer.tree.xpath(path)]


def listed(answer):
    return texts(answer, "//li[@class='agent']//a[@class='title']")


def test_an_empty_workspace_leads_to_the_first_agent(console):
    assert console.client.get("/", follow_redirects=False).headers["location"] == "/new"


def test_a_refused_agent_and_one_on_another_queue_do_not_look_well(console, workspace):
    write_agent(workspace, "acme", {"brief": "b"})
    write_agent(workspace, "far", {"brief": "b", "queue": "west", "schedule": "0 9 * * *"})
    Notes(workspace, "refused").write(Owner("agent", "acme"), "its history is gone")
    home = console.get("/")
    assert texts(home, "//*[@class='health']") == ["Cannot run", "Other queue"]
    assert "history is gone" in home.words and "on the queue west" in home.words
    assert "lookout worker --queue west" in console.get("/agents/far").words


def test_trouble_comes_first_and_each_count_leads_to_its_agents(console, workspace, site, watcher):
    (workspace.root / "out").write_text("a file, where the folder should be")
    deliver_to(workspace, site, {"folder": "out"}, name="unsent")
    for name in ("calm", "blind"):
        watch_price(workspace, site, name, schedule="0 9 * * *")
    for name in ("calm", "blind", "unsent"):
        run_and_send(watcher, name)
    site.put("/blind", "Not here", status=404)
    watcher.run("blind")
    watcher.run("calm")
    site.put("/calm", price_page(25))
    watcher.run("calm")
    write_agent(workspace, "wrong", "brief: Prices.\nschedule: often\n")

    home = console.get("/")

    assert (listed(home)[-1], texts(home, "//*[@class='figure']")) == ("calm", ["3", "1", "1", "0"])
    assert "404" in home.words and "not cron" in home.words
    assert str(workspace.root) not in home.text
    strip = home.tree.xpath("//li[@class='agent'][last()]//*[@class='strip']/i/@class")
    assert strip == ["success", "no_change", "success"]
    for kind, name in (("sources", "blind"), ("deliveries", "unsent")):
        assert listed(console.get("/", only=kind)) == [name]


def test_agents_are_paged_and_found_by_their_brief(console, workspace, monkeypatch):
    monkeypatch.setattr(limits, "AGENTS_PAGE", 2)
    for name in "abcd":
        write_agent(workspace, name, {"brief": "Outages." if name == "b" else f"Prices {MARKUP}"})

    first = console.get("/", q="PRICES")
    second = console.get(first.tree.xpath("//a[@rel='next']/@href")[0])

    assert (listed(first), listed(second)) == (["a", "c"], ["d"])
    for answer in (first, console.get("/agents/a")):
        assert MARKUP in answer.words and not answer.tree.xpath("//main//img")


def test_an_overview_tells_schedule_model_and_delivery_and_no_secret(console, workspace, site):
    workspace.settings_file.write_text("timezone: UTC\nmodel: anthropic:of-all\n")
    hook = site.url("/services/hunter2")
    targets = [{"slack_webhook": hook}, {"folder": "out", "schedule": "0 8 * * *"}]
    deliver_to(workspace, site, *targets, schedule="30 9 * * 1-5", timezone="Asia/Tokyo")
    write_agent(workspace, "plain", "brief: Prices.\nmodel: off\n")

    answer = console.get("/agents/acme")

    assert "Friday" in answer.words and "Asia/Tokyo" in answer.words
    coming = texts(answer, "//*[@id='coming']/li")
    assert len(coming) == 3 and all("09:30" in one for one in coming)
    assert "anthropic:of-all" in answer.words and "folder out" in answer.words
    assert "hunter2" not in answer.text
    plain = console.get("/agents/plain").words
    assert "of-all" not in plain and "Only when asked" in plain


def test_pausing_keeps_comments_and_never_overwrites(console, workspace):
    written = '# Ours\nbrief: Prices.\nschedule: "0 9 * * *"  # early\n'
    write_agent(workspace, "acme", written)
    before = console.get("/agents/acme")

    paused = console.submit(before, "Pause")
    assert workspace.agent("acme").paused and not paused.tree.xpath("//*[@id='coming']/li")

    console.submit(paused, "Resume")
    assert workspace.agent_file("acme").read_text() == written

    write_agent(workspace, "acme", written + "# Theirs\n")
    conflict = console.submit(before, "Pause")
    assert conflict.status_code == 409 and not workspace.agent("acme").paused
    console.submit(conflict, "Pause")
    assert workspace.agent("acme").paused


def test_an_agent_that_is_wrong_deleted_or_unknown_says_so(console, workspace, site, watcher):
    watch_price(workspace, site, "acme")
    watcher.run()

    write_agent(workspace, "acme", "brief: Prices.\nmodel: {name: x, key: hunter2\n")
    wrong = console.get("/agents/acme")
    assert "Cannot run" in wrong.words and "Run now" not in wrong.words
    assert "hunter2" not in wrong.text + console.get("/").text
    assert console.post("/agents/acme/run").status_code == 400

    shutil.rmtree(workspace.agent_dir("acme"))
    assert "its data is kept" in console.get("/agents/acme").words
    unknown = console.get("/agents/acne")
    assert unknown.status_code == 400 and "no agent acne" in unknown.words


def test_deliveries_to_a_removed_target_can_be_given_up(console, workspace, site, watcher):
    deliver_to(workspace, site, {"folder": "out"})
    report = watcher.run().report
    assert "folder out Waiting" in console.get(f"/reports/acme/{report.id}").words
    deliver_to(workspace, site, {"folder": "elsewhere"})
    before = console.get("/agents/acme")
    assert "1 delivery to folder out failed" in before.words

    after = console.submit(before, "Give up")

    assert rows(workspace) == [] and "Not delivered" not in after.words
    assert report.title in after.words


def test_a_name_too_long_for_a_file_is_the_visitors_mistake(console, workspace):
    write_agent(workspace, "acme", "brief: Prices.\n")
    answer = console.get("/agents/" + "a" * 400)
    assert answer.status_code == 400 and str(workspace.root) not in answer.text
