from playwright.sync_api import expect

from tests.batches.support import LABELS, labelling
from tests.browser.support import axe_findings, choose, press
from tests.support import GROK, HAIKU, LUNA, eventually, rejection, votes


def drop(page, text, name="q.csv"):
    file = {"name": name, "mimeType": "text/csv", "buffer": text.encode()}
    page.goto("/tables")
    page.get_by_label("Choose a file").set_input_files(file)


def test_a_doubtful_column_is_asked_for_and_what_is_sent_is_shown_first(page, fake):
    drop(page, "claim,text,label\n<b>Ice</b> is cold.,A passage.,true\nB,C,mixed\nD,E,false")
    expect(page.get_by_label("The question for each row")).to_have_value("")
    press(page, "Put in claim")
    for words in ("no seat sees them: “text”", "“mixed” (row 3)"):
        expect(page.get_by_text(words)).to_be_visible()
    expect(page.locator(".prompt").first).to_have_text("<b>Ice</b> is cold.")
    assert fake.calls == []


def test_a_question_that_names_no_column_is_followed_by_the_text(page):
    drop(page, "id,text\n1,My parcel is late.")
    expect(page.locator(".prompt")).to_have_text("My parcel is late.")
    page.keyboard.type("Is it urgent?")
    expect(page.locator(".prompt")).to_have_text("Is it urgent?\n\nMy parcel is late.")


def test_a_tied_row_is_reviewed_with_both_of_its_sides(page, user, fake):
    user.set(seats=[LUNA, GROK])
    fake.script = labelling(lambda row, seat: LABELS[seat == GROK])
    drop(page, "question\nRow 1")
    choose(page, "The answer is", "choice")
    for number, label in enumerate(LABELS, 1):
        page.get_by_label(f"Option {number}").fill(label)
    for name in ("Ask all 1 row", "Go through them"):
        press(page, name)
    expect(page.locator(".halves h3")).to_have_text(["One side", "The other"])


def test_missing_seats_are_shown_and_resumed_and_deleting_warns_of_outcomes(page, user, fake):
    user.set(seats=[HAIKU, LUNA, GROK])
    fake.script = votes(xai=rejection(402, "Insufficient credit"))
    drop(page, "question,truth\nA,true\nB,false")
    page.get_by_role("button", name="Ask all 2 rows").dblclick()
    card = page.get_by_role("region", name="Progress")
    for words in ("Incomplete", "missing from 2 rows (grok-4.3 in 2)", "Insufficient credit"):
        expect(card).to_contain_text(words)
    fake.script, asked = votes(), len(fake.calls)
    press(page, "Resume")
    expect(card).to_contain_text("Finished")
    assert [seen.seat for seen in fake.calls[asked:]] == [GROK] * 2
    press(page, "Delete: q.csv")
    expect(card).to_contain_text("takes 2 outcomes out of the track record")


def test_a_table_is_tried_finished_and_reviewed_by_key(page, user, fake):
    user.set(seats=[HAIKU, LUNA, GROK])
    fake.script = labelling(lambda row, seat: LABELS[row % 7 == 0 and seat == GROK])
    drop(page, "id,body\n" + "\n".join(f"{n},Row {n}" for n in range(14)))
    box = page.get_by_label("The question for each row")
    expect(box).to_be_focused()
    box.fill("What is this?")
    expect(page.get_by_text("Put in at least one column")).to_be_visible()
    press(page, "Put in body")
    expect(box).to_have_value("What is this? {{body}}")
    choose(page, "The answer is", "choice")
    for number, label in enumerate(LABELS, 1):
        page.get_by_label(f"Option {number}").fill(label)
    page.get_by_role("button", name="Try 10 rows").click()
    press(page, "Ask the rest")
    page.get_by_text("14 of 14 questions done").wait_for()
    assert len(fake.calls) == 3 * 14
    expect(page.get_by_role("region", name="Progress")).to_be_focused()
    expect(page.get_by_text("The answer is in doubt on 2 rows.")).to_be_visible()
    press(page, "Go through them")
    expect(page.get_by_role("region", name="Rows")).to_be_focused()
    expect(page.get_by_text("2 rows left")).to_be_visible()
    for words in ("It is spam.", "It is ham.", "The seats are divided"):
        expect(page.get_by_role("region", name="Rows")).to_contain_text(words)
    assert axe_findings(page) == []
    for key in "1u22":
        page.keyboard.press(key)
    page.get_by_text("No row is waiting").wait_for()
    path = f"batches/{page.url.rpartition('/')[2]}/rows"
    eventually(lambda: [r["reviewed_answer"] for r in user.get(path)["rows"]].count("ham") == 2)
    expect(page.get_by_text("Its accuracy is unknown")).to_be_visible()
    press(page, "Spot check")
    page.get_by_text("12 rows left").wait_for()
    for _ in range(12):
        page.keyboard.press("1")
    expect(page.get_by_text("of a random sample of 1")).to_be_visible()
