from io import BytesIO

import openpyxl
import pytest

from lookout.agents.guard import Guard
from lookout.agents.model.authorship import is_from_a_person
from lookout.connectors.knowledge.journal import Journal
from lookout.connectors.knowledge.undoing import undo_run
from lookout.core.errors import ToolError
from lookout.memory import proposals
from support.documents import word
from support.editing import price_list
from support.model import FakeModel, call, complete
from support.watching import page
from support.workspaces import write_agent

PRICES = price_list()
ROW = {"op": "add_rows", "sheet": "Our plans", "before": 3, "rows": [["Plus", 9]]}


def put(value, start="B3"):
    return {"op": "set_cells", "sheet": "Our plans", "start": start, "rows": [[value]]}


def propose(library, edits):
    return library.hold("doc_edit", library.use("doc_edit", "plans.xlsx", edits))


def prices(file):
    return [cell.value for cell in openpyxl.load_workbook(BytesIO(file.read_bytes())).active["B"]]


def test_proposals_build_on_one_another_and_are_applied_and_undone(library):
    file = library.save("plans.xlsx", PRICES)
    library.use("doc_read", "plans.xlsx")
    propose(library, [ROW])
    run = library.new_run("update")
    assert "Plus" in library.use("doc_read", "plans.xlsx", "Our plans", "A1:B6")
    with pytest.raises(ToolError, match="proposed already"):
        library.use("doc_edit", "plans.xlsx", [ROW])
    write = propose(library, [put(25, "B4")])
    assert '+3: "Plus" | 9' in write.preview
    assert write.preview.endswith('"Pro", "Price" @@\n-20\n+25')
    assert file.read_bytes() == PRICES

    library.apply(write)
    assert prices(file)[1:5] == [0, 9, 25, 50]
    library.apply(
        library.use("doc_edit", "plans.xlsx", [put(26, "B4")])
    )  # what it wrote counts as read
    undo_run(Journal(library.workspace.root, library.bench.store.folder), run)
    assert file.read_bytes() == PRICES


def test_a_refused_or_overtaken_edit_leaves_the_file_alone(library):
    file = library.save("plans.xlsx", PRICES)
    library.save("plans.md", "Text.")
    with pytest.raises(ToolError, match="doc_read before"):
        library.use("doc_edit", "plans.xlsx", [put(25)])
    library.use("doc_read", "plans.xlsx")
    for path, edits, cause in [
        ("plans.xlsx", [put(25), put(1, "C2")], r"edit 2 \(set_cells\): C2 holds a formula"),
        ("plans.xlsx", [put("a\0b")], "control codes"),
        ("plans.xlsx", [put(25)] * 201, "1 to 200"),
        ("plan.xlsx", [put(25)], "did you mean plans.xlsx"),
        ("plans.md", [put(25)], "knowledge_edit"),
    ]:
        with pytest.raises(ToolError, match=cause):
            library.use("doc_edit", path, edits)
    write = library.use("doc_edit", "plans.xlsx", [put(25)])
    assert file.read_bytes() == PRICES

    library.save("plans.xlsx", theirs := price_list(lambda book: book.active.insert_rows(2)))
    with pytest.raises(ToolError, match="has changed since this"):
        library.apply(write)
    with pytest.raises(ToolError, match="has changed since you read"):
        library.use("doc_edit", "plans.xlsx", [put(25)])
    file.chmod(0o444)
    with pytest.raises(ToolError, match="read-only"):
        library.use("doc_edit", "plans.xlsx", [put(25)])
    assert file.read_bytes() == theirs


def test_a_model_s_edit_waits_for_approval(watcher, workspace, site, library):
    file = library.save("plans.xlsx", PRICES)
    site.put("/pricing", page("Pro costs $20."))
    access = {"knowledge": "update", "pages": [site.url("/pricing")]}
    write_agent(workspace, "acme", {"brief": "Keep plans.xlsx current.", "access": access})
    watcher.run()
    site.put("/pricing", page("Pro costs $25."))
    with FakeModel() as model:
        model.connect(workspace)
        edit = call("doc_edit", path="plans.xlsx", edits=[put(25)])
        model.script(call("doc_read", path="plans.xlsx"), edit, complete(), complete())
        watcher.run()
    with library.bench.store.reading() as transaction:
        [waiting] = proposals.waiting(transaction)
    assert (waiting.tools, file.read_bytes()) == (["doc_edit"], PRICES)
    library.apply(waiting)
    assert prices(file)[2] == 25


def test_a_file_is_moved_deleted_and_brought_back(library):
    library.save("plans.xlsx", PRICES)
    library.save("locked.pdf", b"unreadable").chmod(0o444)
    before = library.contents()
    library.use("doc_read", "plans.xlsx")
    with pytest.raises(ToolError, match="read-only"):
        library.call("manage", "delete", "locked.pdf")
    with pytest.raises(ToolError, match="keeps a document's type"):
        library.call("manage", "move", "plans.xlsx", "plans.xlsm")
    move = library.propose("manage", "move", "plans.xlsx", "old/")
    with pytest.raises(ToolError, match="a person must decide first"):
        library.use("doc_edit", "plans.xlsx", [put(25)])
    library.apply(move)
    assert library.contents()["old/plans.xlsx"] == PRICES
    library.do("manage", "delete", "old/plans.xlsx")
    assert set(library.contents()) == {"locked.pdf", "old"}
    undo_run(Journal(library.workspace.root, library.bench.store.folder), library.bench.run)
    assert library.contents() == before

    library.save("plans.xlsx", price_list(lambda book: book.active.insert_rows(2)))
    with pytest.raises(ToolError, match="has changed since you read"):
        library.call("manage", "delete", "plans.xlsx")


def test_an_address_in_a_file_is_traced_to_whoever_wrote_it(library, workspace):
    library.save("notes.md", "See https://notes.example/a")
    library.save("terms.docx", word("See https://terms.example/a today."))
    library.save("broken.pdf", b"unreadable")
    library.use("doc_read", "terms.docx")
    edit = {"op": "comment", "quote": "today", "text": "https://agent.example/a"}
    library.do("doc_edit", "terms.docx", [edit])
    library.do("manage", "move", "terms.docx", "old/")
    library.do("manage", "delete", "broken.pdf")
    hosts = ("notes", "terms", "agent", "nobody")
    vouched = [one for one in hosts if is_from_a_person(workspace, f"https://{one}.example/a")]
    assert vouched == ["notes", "terms"]


def test_a_formula_that_an_edit_left_without_a_result_says_so(library):
    library.save("plans.xlsx", PRICES)
    library.use("doc_read", "plans.xlsx")
    library.do("doc_edit", "plans.xlsx", [put(25)])
    answer = library.use("doc_read", "plans.xlsx", "Our plans")
    assert "C3: =B3*12 (not calculated yet)" in answer
    assert not any("text" in line for line in answer.splitlines() if "by formula" in line)


def test_the_preview_of_a_change_in_a_word_table_names_the_row(library):
    library.save("terms.docx", word([["Plan", "Price"], ["Pro", "$20"]]))
    library.use("doc_read", "terms.docx")
    edit = {"op": "track_change", "quote": "$20", "text": "$25"}
    preview = library.use("doc_edit", "terms.docx", [edit]).preview
    assert preview.endswith("in the row “Pro” @@\n-$20\n+$25")


def test_the_guard_sees_a_message_that_is_split_over_several_edits(library):
    message = "Globex will sign on Friday if we cut the Team plan by a third"
    library.bench.ledger.withheld.append(message)
    library.save("plans.xlsx", PRICES)
    library.use("doc_read", "plans.xlsx")
    edits = [ROW | {"rows": [[one]]} for one in message.split()]
    guard = Guard(library.bench.ledger)
    assert not guard.leaks(propose(library, edits[:3]).new_text)
    assert guard.leaks(library.use("doc_edit", "plans.xlsx", edits[3:]).new_text)
