import threading

import pytest

from lookout.agents.skills.front_matter import with_wording
from lookout.agents.skills.library import Library
from lookout.app.operations import skill_catalogue
from lookout.core import limits
from support.repositories import Upstream, skill_text
from support.workspaces import write_agent

RENEWALS = """<!-- ours -->
---
name: renewals
description: Use for #sales renewals.  # agreed in May
# keep this narrow
allowed-tools: Read
colour: green
---

Find the <script>contract</script>.
"""


def write_skill(workspace, name, text=RENEWALS):
    path = workspace.root / "skills" / name / "SKILL.md"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


def listed(console, **query):
    return console.get("/skills", **query).tree.xpath("//a[@class='title']/text()")


@pytest.fixture
def upstream(tmp_path):
    return Upstream(tmp_path / "upstream")


def preview(console, url, path="skills/pricing"):
    return console.submit(console.get("/skills/-/import"), "Preview", url=url, path=path)


def test_the_library_is_searched_filtered_and_paged(console, workspace):
    write_skill(workspace, "renewals")
    write_skill(workspace, "torn", "---\nname: torn\n")
    for number in range(30):
        write_skill(workspace, f"z{number}", f"---\nname: z{number}\ndescription: Z\n---\nZ")
    write_agent(workspace, "legal", {"brief": "Watch", "skills": ["renewals"]})
    assert len({*listed(console), *listed(console, page=2)}) == len(Library(workspace).folders())
    assert listed(console, show="attention") == ["renewals", "torn"]
    assert listed(console, q="CONTRACT", show="local") == ["renewals"]
    assert listed(console, holder="agent:legal") == ["renewals"]
    assert "pricing-changes" in listed(console, show="builtin")
    assert "no agent gone" in console.get("/skills", holder="agent:gone").words
    page = console.get("/skills/renewals")
    assert "<script>contract" in page.words
    assert "unknown keys are ignored" in page.words.lower()
    assert "never closed" in console.get("/skills/torn").words


def test_a_new_skill_keeps_what_was_typed_and_may_be_called_new(console, workspace):
    form = console.get("/skills/-/new")
    taken = console.submit(form, "Create skill", id="terms-review", instructions="Read: it all.")
    assert taken.status_code == 422
    assert "already a skill" in taken.words
    made = console.submit(taken, "Create skill", id="new")
    assert made.url.path == "/skills/new"
    assert Library(workspace).get("new").body == "Read: it all."


def test_a_copy_stays_as_narrow_as_its_original(console, workspace):
    write_skill(workspace, "renewals")
    form = console.get("/skills/-/new", like="renewals")
    console.submit(form, "Create skill", instructions="Other steps.")
    copy = Library(workspace).get("renewals-copy")
    assert (copy.allowed_tools, copy.body) == (("Read",), "Other steps.")


def test_an_edit_changes_only_what_was_edited(console, workspace):
    path = write_skill(workspace, "renewals", RENEWALS.replace("\n", "\r\n"))
    before = path.read_bytes()
    for query in ({}, {"whole": 1}):
        page = console.submit(console.get("/skills/renewals/edit", **query), "Save")
        assert "Nothing changed" in page.words
    assert path.read_bytes() == before
    console.submit(console.get("/skills/renewals/edit"), "Save", instructions="One\r\nTwo")
    assert path.read_bytes() == before.replace(
        b"Find the <script>contract</script>.", b"One\r\nTwo"
    )
    console.submit(console.get("/skills/renewals/edit"), "Save", description="When: always")
    assert '"When: always"\n# agreed in May\n# keep this narrow\nallowed-' in path.read_text()


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Steps\n", "---\ndescription: New\n---\nSteps\n"),
        ("---\nname: a\n...\nSteps", "---\nname: a\ndescription: New\n...\nSteps"),
        (
            "---\ndescription: |\n  Rank # 1\n  first\nx: y\n---\n",
            "---\ndescription: New\nx: y\n---\n",
        ),
    ],
)
def test_a_description_is_replaced_however_it_was_written(before, after):
    assert with_wording(before, "New", None) == after


def test_an_edit_of_a_file_that_changed_is_a_conflict(console, workspace):
    path = write_skill(workspace, "renewals")
    form = console.get("/skills/renewals/edit")
    write_skill(workspace, "renewals", theirs := RENEWALS + "Their step.\n")
    for _ in range(2):
        form = console.submit(form, "Save", instructions="My step.")
        assert form.status_code == 409
    assert "-Their step." in form.words
    assert form.tree.xpath("//textarea[@name='instructions']")[0].text.strip() == "My step."
    assert path.read_text() == theirs


def test_a_broken_skill_is_mended_as_a_whole_file_and_never_saved_broken(console, workspace):
    path = write_skill(workspace, "torn", "---\nname: torn\n")
    refused = console.submit(console.get("/skills/torn/edit"), "Save", text="---\nstill: open\n")
    assert "never closed" in refused.words
    assert "still: open" in refused.words
    assert path.read_text() == "---\nname: torn\n"
    console.submit(refused, "Save", text=RENEWALS)
    assert path.read_text() == RENEWALS


def test_a_built_in_skill_takes_a_lifecycle_and_no_edit(console, workspace):
    here, settings = "/skills/terms-review", workspace.settings_file
    console.submit(console.get(here), "Save")
    assert settings.read_text() == "timezone: UTC\n"
    page = console.get(here)
    settings.write_text("timezone: UTC  # ours\n")
    conflict = console.submit(page, "Save", lifecycle="disabled", always_on="on")
    assert conflict.status_code == 409
    assert settings.read_text() == "timezone: UTC  # ours\n"
    console.submit(conflict, "Save")
    assert listed(console, lifecycle="disabled") == ["terms-review"]
    assert Library(workspace).get("terms-review").always_on
    assert "# ours" in settings.read_text()
    assert "built in" in console.post(f"{here}/edit?whole=1", text="Mine", seen="").words
    assert "built in" in console.post(f"{here}/delete").words


def test_assignments_are_made_taken_back_and_go_with_a_deleted_skill(console, workspace):
    write_skill(workspace, "renewals")
    workspace.settings_file.write_text("groups:\n  market: {}\n")
    write_agent(workspace, "member", "brief: Watch\ngroups: [market]\n")
    legal = write_agent(workspace, "legal", "brief: Watch  # ours\n")
    page = console.submit(console.get("/skills/renewals"), "Assign", group="market", agent="legal")
    assert "2 agents" in page.words
    console.submit(page, "Remove")
    assert not workspace.settings().groups["market"].skills
    assert list(workspace.agent("legal").skills) == ["renewals"]
    assert "is kept in" in console.submit(page, "Delete").words
    assert legal.read_text() == "brief: Watch  # ours\n"
    assert "renewals" not in listed(console)


def test_one_full_agent_refuses_the_whole_assignment(console, workspace, monkeypatch):
    monkeypatch.setattr(limits, "SKILLS_PER_AGENT", 1)
    for name in ("renewals", "other"):
        write_skill(workspace, name)
    write_agent(workspace, "free", {"brief": "Watch"})
    write_agent(workspace, "full", {"brief": "Watch", "skills": ["other"]})
    page = console.submit(console.get("/skills/renewals"), "Assign", agent=["free", "full"])
    assert "at most 1" in page.words
    assert page.tree.xpath("//input[@name='agent'][@checked]/@value") == ["free", "full"]
    assert not workspace.agent("free").skills


def test_an_import_writes_nothing_until_it_installs_what_it_showed(console, workspace, upstream):
    assert "“Folder” can be skills/pricing" in preview(console, upstream.url, "").words
    upstream.commit({"SKILL.md": skill_text("Seen\u202e."), "run.py": "pass"})
    page = preview(console, upstream.url)
    assert r"Seen\u202e." in page.words
    assert "holds code" in page.words
    assert not (workspace.root / "skills").exists()
    upstream.commit({"SKILL.md": skill_text("Unseen.")})
    assert "follows main" in console.submit(page, "Install").words
    assert Library(workspace).get("pricing").body == "Seen\u202e."
    assert "no longer held" in console.submit(page, "Install").words


def test_a_preview_tells_if_its_id_is_assigned_already(console, workspace, upstream):
    assert "assigned already" not in preview(console, upstream.url).words
    write_agent(workspace, "sales", {"brief": "Watch", "skills": ["pricing"]})
    page = preview(console, upstream.url)
    assert "as soon as it is installed: sales" in page.words
    assert "in use now" in console.submit(page, "Install").words


def test_a_password_in_an_address_never_comes_back(console, workspace, upstream):
    with upstream.served("ann:hunter2") as place:
        pages = [
            preview(console, f"http://ann:hunter2@{place}", "elsewhere"),
            preview(console, f"http://ann:hunter2/x@{place}"),
            preview(console, f"http://{place}?key=hunter2"),
            preview(console, f"http://ann:hunter2@{place}"),
        ]
    pages.append(console.submit(pages[-1], "Install"))
    assert [page.status_code for page in pages] == [422, 422, 422, 200, 200]
    assert not any("hunter2" in page.text for page in pages)
    assert Library(workspace).get("pricing")


def test_a_sync_shows_its_result_and_code_waits_for_approval(console, workspace, upstream):
    console.submit(preview(console, upstream.url), "Install")
    folder = workspace.root / "skills" / "pricing"
    upstream.commit({"SKILL.md": skill_text("Newer.")})
    assert "Changed: SKILL.md" in console.submit(console.get("/skills"), "Sync all").words
    upstream.commit({"run.py": "print('shown')"})
    console.submit(console.get("/skills"), "Sync all")
    assert listed(console, show="attention") == ["pricing"]
    waiting = console.submit(console.get("/skills/pricing"), "Review the update")
    assert "+print('shown')" in waiting.words
    assert not (folder / "run.py").exists()
    upstream.commit({"run.py": "print('unseen')"})
    assert "Updated" in console.submit(waiting, "Approve and install").words
    assert (folder / "run.py").read_text() == "print('shown')"
    assert "no longer waits" in console.submit(waiting, "Approve and install").words


def test_hand_edits_of_an_import_are_discarded_or_kept(console, workspace, upstream):
    page = console.submit(preview(console, upstream.url), "Install")
    path = write_skill(workspace, "pricing", skill_text("Mine."))
    assert "Failed" in console.submit(page, "Sync now").words
    console.submit(console.get("/skills/pricing"), "Discard the changes")
    assert path.read_text() == skill_text()
    assert console.get("/skills/pricing/edit").status_code == 400
    console.submit(page, "Make it my own")
    assert console.get("/skills/pricing/edit").status_code == 200


def test_a_slow_survey_is_not_repeated_at_once(workspace):
    catalogue = skill_catalogue.Catalogue(patience=0)
    _, first = catalogue.refresh(workspace)
    first.result()
    assert catalogue.refresh(workspace)[1] is first


def test_a_slow_survey_gives_way_to_the_last_but_never_after_a_write(workspace, monkeypatch):
    monkeypatch.setattr(skill_catalogue, "_REST_SECONDS", 0)
    catalogue, may_end = skill_catalogue.Catalogue(patience=0), threading.Event()
    first = catalogue.survey(workspace)
    write_skill(workspace, "renewals")
    survey = skill_catalogue.survey_skills
    monkeypatch.setattr(
        skill_catalogue, "survey_skills", lambda at: may_end.wait(60) and survey(at)
    )
    assert catalogue.survey(workspace) is first
    catalogue.note_write()
    may_end.set()
    assert "renewals" in catalogue.survey(workspace)
