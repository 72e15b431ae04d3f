import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lookout.connectors.web.page import Page
from support.formats import compared, told


def plans(free=0, pro=20, *, flip=False, **others):
    items = [{"id": 1, "name": "Free", "price": free}, {"id": 2, "name": "Pro", "price": pro}]
    return json.dumps({"plans": items[::-1] if flip else items} | others)


PRO = ("plans > Pro (2)", "price: 20", "price: 25")


def test_a_change_is_told_by_path_with_its_item():
    assert told(plans(request_id="a1"), plans(pro=25, flip=True, request_id="b2")) == [PRO]


def test_key_order_request_ids_and_timings_are_noise():
    before = plans(meta={"requestId": "a1", "timestamp": 1, "took": 3}, request={"id": 1})
    after = plans(flip=True, request={"id": 2}, meta={"took": 9, "timestamp": 2, "requestId": "b"})
    after = json.dumps(json.loads(after), sort_keys=True, indent=2)
    assert not told(before, after) and told(before, after, strict=True)


def test_an_address_that_is_only_signed_anew_is_noise():
    def answer(file, signature):
        return json.dumps({"file": f"https://cdn.example/{file}?X-Amz-Signature={signature}"})

    assert not told(answer("a.zip", "1f2e"), answer("a.zip", "9c8d"))
    assert told(answer("a.zip", "1f2e"), answer("b.zip", "9c8d"))


def test_a_timestamp_in_an_item_is_data():
    assert told('[{"id": 1, "timestamp": 5}]', '[{"id": 1, "timestamp": 6}]')


def test_figures_that_change_places_are_told():
    assert told('{"at": [52, 13]}', '{"at": [13, 52]}') == [("at", "52 | 13", "13 | 52")]


def test_items_with_no_id_are_matched_by_a_text_that_lasts():
    before = [{"tier": "Free", "seats": 1}, {"tier": "Pro", "seats": 5}]
    after = [{"tier": "Pro", "seats": 1}, {"tier": "Free", "seats": 1}]
    assert told(json.dumps(before), json.dumps(after)) == [("Pro", "seats: 5", "seats: 1")]


@pytest.mark.parametrize(
    "path",
    [
        *("$.plans[*].price", ".plans[].price", "plans[*].price", "$..price", "$['plans'][0:2]"),
        *("json:$.plans", "jq:.plans[] | .price", "$.plans[?(@.name == 'Pro')].price"),
        *('.plans[] | select(.name=="Pro") | .price', "$.plans[?(@.price > 5)]", "$.no, $.plans"),
    ],
)
def test_select_takes_the_usual_spellings(path):
    select = Page(url="https://acme.example", select=path).select
    assert told(plans(motto="a"), plans(pro=25, motto="b"), select=select) == [PRO]


@settings(derandomize=True, max_examples=40, deadline=None)
@given(*[st.lists(st.sampled_from("abc"), max_size=6)] * 2)
def test_a_list_of_words_changes_by_just_what_came_and_went(before, after):
    found = told(json.dumps({"tags": before}), json.dumps({"tags": after}))
    went, came = ([one[side] for one in found if one[side]] for side in (1, 2))
    assert sorted(before + came) == sorted(after + went) and not set(came) & set(went)


def test_an_item_with_nothing_to_name_it_is_matched_by_its_wording():
    before = [{"size": n, "tags": ["a", "b"]} for n in (1, 2, 3)]
    after = [{"tags": ["b", "a"], "size": n} for n in (3, 1, 7)]
    [(_, was, now)] = told(json.dumps(before), json.dumps(after))
    assert was.startswith("size: 2") and now.startswith("size: 7")


def test_selected_values_stay_tied_to_their_items():
    assert len(told(plans(0, 20), plans(20, 0, flip=True), select="$.plans[*].price")) == 2


def test_an_index_watches_a_place():
    before, after = '[{"id": 1, "tag": "v1"}]', '[{"id": 2, "tag": "v2"}, {"id": 1, "tag": "v1"}]'
    assert told(before, after, select="$[0].tag") == [("[0]", "tag: v1", "tag: v2")]


def test_an_empty_list_is_a_match_and_a_missing_field_is_not():
    quiet, loud = '{"incidents": []}', '{"incidents": [{"id": 7, "state": "open"}]}'
    assert told(quiet, loud, select="$.incidents[*].state") == [
        ("incidents > 7", "", "state: open")
    ]
    assert "holds `incidents`" in compared(loud, select="$.incident").error


def test_a_field_that_is_selected_by_name_is_never_noise():
    assert told(plans(updated_at="2027-01-01"), plans(updated_at="2027-01-02"), select="updated_at")


def test_exclude_drops_fields_and_items():
    assert not told(plans(), plans(1, 25), exclude=["$..price"])
    assert told(plans(), plans(1, 25), exclude=["$.plans[?(@.id == 1)]"]) == [PRO]


def test_a_wrong_path_is_refused_with_the_part_at_fault():
    with pytest.raises(ValueError, match=r"`\[x` is not understood"):
        Page(url="https://acme.example", select="$.plans[x")


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (plans()[:-5], "cut short"),
        ('{"error": "rate limit exceeded"}', "rate limit exceeded"),
        ("<h1>Welcome</h1><p>Our home page.</p>", "a web page instead of JSON"),
        ('{"a":' * 200 + "1" + "}" * 200, "nests"),
        ("[" * 100_000, "nests"),
    ],
    ids=range(5),
)
def test_a_bad_answer_is_unreadable_and_passed_over(body, cause):
    assert cause in compared(plans(), body, content_type="application/json").error
    assert not told(plans(), body, plans(), content_type="application/json")


def test_a_health_check_that_turns_to_an_error_is_a_change():
    assert told('{"ok": true}', '{"ok": false, "error": "database down"}')


def test_json_lines_are_a_list_and_half_a_character_is_mended():
    found = told('{"id": 1}\n{"id": 2}\n', '{"id": 1}\r\n{"id": 2, "note": "\\ud83d"}')
    assert found == [("2", "", "note: ?")]


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.text("$.[]*?()@'\"a1:,| =", max_size=12))
def test_any_select_gives_a_verdict(select):
    assert compared(plans(), plans(), select=select).verdict in ("unchanged", "unreadable")
