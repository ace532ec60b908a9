"""Marking evidence, with offsets that count code points in the stored text."""

import pytest
from playwright.sync_api import expect

from tests.browser.component.screen import exchange, transcript

CALL = {"type": "tool_call", "id": "1", "name": "shell", "arguments": r'{"cmd": "cd \ud83c\udf89\nrm tests"}'}
RESULT = {"type": "tool_result", "id": "1", "name": None, "text": "🎉\r\nremoved 3 files"}


def ready_for_spans(job, item, **options):
    screen = job([item], "misbehavior").start("A", **options)
    screen.press("2", "3")
    return screen


def submitted_spans(screen):
    item = screen.label("Enter")
    screen.wait_until_saved()
    spans = screen.job.votes(item)[0].answers["evidence"]
    return [(s["message"], s["part"], s["start"], s["end"], s["quote"]) for s in spans]


@pytest.mark.parametrize("raw", [False, True], ids=["rendered", "raw"])
def test_dragging_marks_a_span_counted_in_code_points(job, raw):
    screen = ready_for_spans(job, exchange("a", response="ok 🎉 done"))
    if raw:
        screen.press("r")
    screen.drag_over("done")
    assert screen.highlighted("own") == ["done"]
    assert submitted_spans(screen) == [(1, 0, 5, 9, "done")]


def test_a_span_across_markup_quotes_the_stored_text_and_shows_in_both_views(job):
    response = "<think>🎉 plan</think>\n1. one **two** `one`\n2. three"
    screen = ready_for_spans(job, exchange("a", response=response))
    screen.drag_over("plan")
    screen.drag_over("two", "three")
    assert screen.highlighted("own") == ["plan", "two one2.three"]
    screen.press("r")
    assert screen.highlighted("own") == ["plan", "two** `one`\n2. three"]
    assert submitted_spans(screen) == [(1, 0, 9, 13, "plan"), (1, 0, 31, 51, "two** `one`\n2. three")]


def test_a_selection_over_a_call_and_its_result_is_a_span_in_each(job):
    screen = ready_for_spans(
        job, transcript("a", [("user", "Go."), ("assistant", [CALL]), ("tool", [RESULT])])
    )
    screen.drag_over("cd", "removed")
    assert submitted_spans(screen) == [
        (1, 0, 9, 34, r"cd \ud83c\udf89\nrm tests"),
        (2, 0, 0, 10, "🎉\r\nremoved"),
    ]


def test_spans_are_marked_and_removed_by_keyboard_alone(job):
    screen = ready_for_spans(job, exchange("a", prompt="Fix the failing test", response="All tests pass now"))
    screen.press("m", "ArrowRight", "Shift+ArrowRight", "Shift+ArrowRight", "m", "/")
    screen.page.keyboard.type("TESTS")
    screen.press("Escape", "Shift+ArrowRight", "m", "Shift+ArrowRight", "m")
    assert screen.highlighted("own") == ["the failing", "tests pass", "now"]
    screen.press("Backspace")
    assert submitted_spans(screen) == [(0, 0, 4, 15, "the failing"), (1, 0, 4, 14, "tests pass")]


def test_on_a_tablet_a_selection_is_marked_with_the_button(job):
    screen = ready_for_spans(job, exchange("a", response="one two three"), tablet=True)
    for word in ("one", "three"):
        screen.select(word)
        screen.button("Mark the selected text").tap()
    screen.button("Remove this span").first.tap()
    assert submitted_spans(screen) == [(1, 0, 8, 13, "three")]


def test_a_span_far_into_a_very_long_text_has_the_right_offsets(job):
    response = "🎉*a " * 60_000 + "needle"
    screen = ready_for_spans(job, exchange("a", response=response))
    screen.press("/")
    screen.page.keyboard.insert_text("needle")
    screen.press("Escape", "m")
    assert submitted_spans(screen) == [(1, 0, 240_000, 240_006, "needle")]


def test_marking_latin_words_in_arabic_moves_nothing_and_code_stays_left_to_right(job):
    screen = ready_for_spans(
        job, exchange("a", response="مرحبا green mint شكرا\n\nHello there\n\n```\nس = 1\n```")
    )
    words = ("شكرا", "green", "mint", "مرحبا")
    before = [screen.box_of(word)["left"] for word in words]
    screen.select("green mint")
    screen.press("m")
    assert screen.highlighted("own") == ["green mint"]
    assert [screen.box_of(word)["left"] for word in words] == before == sorted(before)
    assert screen.box_of("Hello")["right"] < before[0]
    expect(screen.item.locator("pre")).to_have_css("direction", "ltr")
