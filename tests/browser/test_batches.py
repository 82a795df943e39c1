from playwright.sync_api import expect

from tests.browser.support import press
from tests.support import GROK, HAIKU, LUNA, rejection, votes


def choose(page, text, name="q.csv"):
    file = {"name": name, "mimeType": "text/csv", "buffer": text.encode()}
    page.goto("/tasks")
    page.get_by_label("Choose a file").set_input_files(file)


def test_a_doubtful_column_is_asked_for_and_what_is_sent_is_shown_first(page, fake):
    choose(page, "claim,text,label\n<b>Ice</b> is cold.,A passage.,true\nB,C,mixed\nD,E,false")
    expect(page.get_by_role("alert")).to_contain_text("“claim” and “text” could each be")
    page.noise.clear()  # the browser logs the refusal
    page.get_by_label("Column to ask").fill("claim")
    press(page, "Use this column")
    for words in ("no seat sees them: “text”", "<b>Ice</b> is cold.", "“mixed” (row 3)"):
        expect(page.get_by_text(words)).to_be_visible()
    assert fake.calls == []


def test_missing_seats_are_shown_and_resumed_and_deleting_warns_of_outcomes(page, user, fake):
    user.set(seats=[HAIKU, LUNA, GROK])
    fake.script = votes(xai=rejection(402, "Insufficient credit"))
    choose(page, "question,truth\nA,true\nB,false")
    page.get_by_role("button", name="Start").dblclick()
    card = page.locator(".task")
    for words in ("Incomplete", "missing from 2 rows (grok-4.3 in 2)", "Insufficient credit"):
        expect(card).to_contain_text(words)
    fake.script, asked = votes(), len(fake.calls)
    press(page, "Resume")
    expect(card).to_contain_text("Finished")
    assert [seen.seat for seen in fake.calls[asked:]] == [GROK] * 2
    press(page, "Delete: q.csv")
    expect(card).to_contain_text("takes 2 outcomes out of the track record")
