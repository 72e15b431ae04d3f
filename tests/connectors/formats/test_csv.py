import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.formats import compared, told

URL = "https://acme.example/prices.csv"
CLEAN = "Plan,Price,Seats\nFree,0,1\nPro,20.5,5\nCafé,90,50\n"
PRO = ("", "Plan: Pro | Seats: 5", "Plan: Pro | Seats: 8")


def changes(*bodies, **options):
    return told(*bodies, url=URL, **options)


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text,
        lambda text: text.replace("é", "e\u0301").replace(",", ",,"),
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace(",", ";").replace("20.5", "20,50"),
        lambda text: "sep=|\n" + text.replace(",", "|"),
        lambda text: text.replace(",", "\t").encode("utf-16"),
        lambda text: f"Price list,,\nExported:,2027-01-02\n,,\n{text}\n\nAs of 2 Jan 2027",
        lambda text: text.replace(",", ", ").replace("Price", '"PRICE"'),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(saved):
    assert not changes(CLEAN, saved(CLEAN))
    assert changes(CLEAN, saved(CLEAN.replace(",5\n", ",8\n"))) == [PRO]


def test_rows_that_come_and_go_are_told_whole():
    assert changes(CLEAN, CLEAN.replace("Free,0,1", "Team,40,9")) == [
        ("", "", "Plan: Team | Price: 40 | Seats: 9"),
        ("", "Plan: Free | Price: 0 | Seats: 1", ""),
    ]


def test_order_row_numbers_and_stamps_are_noise():
    before = "#,Plan,Price,updated_at\n1,Free,0,2027-01-01\n2,Pro,20,2027-01-01\n"
    after = "#,Price,Plan,updated_at\n1,20,Pro,2027-01-02\n2,0,Free,2027-01-02\n"
    assert not changes(before, after) and changes(before, after, strict=True)


def test_a_column_is_told_once_and_hides_no_other_change():
    after = "Plan,Cost,Seats,SSO\nFree,0,1,no\nPro,20.5,8,no\nCafé,90,50,yes\n"
    assert changes(CLEAN, after) == [
        ("Columns", "Price", "Cost"),
        ("Columns", "", "SSO: no, yes"),
        PRO,
    ]


def test_rows_that_share_an_id_are_each_told():
    rows = "id,stock\n" + "".join(f"{n},5\n" for n in range(30))
    assert len(changes(rows + "99,1\n99,2\n", rows + "99,3\n99,4\n99,6\n")) == 3


def test_several_columns_may_name_a_row():
    before = "Plan,Region,Price\nPro,EU,20\nPro,US,22\nTeam,EU,40\nTeam,US,44\n"
    assert changes(before, before.replace("22", "23")) == [
        ("", "Plan: Pro | Region: US | Price: 22", "Plan: Pro | Region: US | Price: 23")
    ]


@pytest.mark.parametrize(
    ("column", "before", "after"),
    [
        ("Version", "1.1", "1.10"),
        ("Price", "1.500", "1.5"),
        ("Price", "10", "100"),
        ("Views", "1204", "1290"),
        ("Due", "2027-01-01", "2027-01-02"),
        ("Note", "open", ""),
    ],
)
def test_a_cell_that_differs_is_told(column, before, after):
    assert len(changes(*(f"Name,{column}\nApp,{value}\n" for value in (before, after)))) == 1


@pytest.mark.parametrize("spelled", ["1,290.50", "1.290,5", "1 290,50", "1'290.5"])
def test_a_figure_that_is_only_spelled_anew_is_noise(spelled):
    assert not changes("Name;Price\nApp;1290.5\n", f"Name;Price\nApp;{spelled}\n")


def test_options_name_columns():
    after = CLEAN.replace("20.5,5", "25,8")
    for options in ({"select": "seats"}, {"exclude": ["Price"]}, {"ignore": ["Price: .*"]}):
        assert changes(CLEAN, after, **options) == [PRO]
    assert "choose from `Plan`" in compared(CLEAN, url=URL, select="Cost").error


@pytest.mark.parametrize(
    ("body", "cause"),
    [(CLEAN + '"Team,4', "line 5 is never closed"), ("", "empty"), ("Try later", "Try later")],
)
def test_a_bad_answer_is_unreadable_and_passed_over(body, cause):
    assert cause in compared(CLEAN, body, url=URL).error
    assert not changes(CLEAN, body, CLEAN)


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.permutations(range(8)), st.sets(st.integers(0, 7)))
def test_just_the_edited_rows_are_told_in_any_order(order, edited):
    before = "id,stock\n" + "".join(f"{n},5\n" for n in range(8))
    after = "id,stock\n" + "".join(f"{n},{5 + (n in edited)}\n" for n in order)
    assert {new for _, _, new in changes(before, after)} == {f"id: {n} | stock: 6" for n in edited}


@settings(derandomize=True, max_examples=60, deadline=None)
@given(*[st.text('ab1,;"\n #', max_size=25)] * 2)
def test_any_text_gives_a_verdict_and_equals_itself(before, after):
    assert compared(before, after, url=URL).verdict
    assert not compared(after, after, url=URL).changes
