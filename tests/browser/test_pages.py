import pytest
from playwright.sync_api import expect

from consensus.tasks.scheduler import Scheduler
from tests.browser.support import ask, axe_findings, choose, fill, press
from tests.fake import Reply, ballot
from tests.scripts import claim, claims, deliberating
from tests.support import HAIKU, LUNA, QUESTION, eventually, rejection, votes

HOSTILE = (
    '<img src=x onerror="console.log(1)"> [x](javascript:console.log(2)) ![i](http://localhost:1/i)'
)


def batch_of(command, tmp_path, size):
    rows = [f"Claim {number},{number % 4 > 0}" for number in range(size)]
    (tmp_path / "q.csv").write_text("\n".join(["question,truth", *rows]))
    command("batch", "q.csv", f"--seat={HAIKU}", f"--seat={LUNA}")


@pytest.mark.parametrize(("scheme", "width"), [("light", 1440), ("dark", 320)])
def test_every_page_is_sound_with_hostile_text_in_it(
    page, user, fake, command, tmp_path, scheme, width
):
    said = claims(claim(HOSTILE, (1, "asserts", HOSTILE), (2, "denies", HOSTILE)))
    fake.script = deliberating(
        answer=HOSTILE, chair=HOSTILE, claims=said, ballot=Reply(ballot(reason=HOSTILE))
    )
    name = "<b onclick=x>" + "Name" * 15
    user.post("members", name=name, mission=HOSTILE)
    user.post("prompts", name=name, text=HOSTILE)
    user.post("packs", name=name, description=HOSTILE, seats=[{"member": name}, LUNA])
    user.post("tasks", name=name, question=HOSTILE, council=name)
    user.finish(user.post(f"tasks/{name}/run", 202)["id"])
    batch_of(command, tmp_path, 24)
    runs = [user.ask(HOSTILE, mode=mode)["id"] for mode in ("vote", "council", "board", "desk")]
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": 900})
    pages = {
        "": ".seat",
        "history": ".list",
        "office": ".member",
        "fame": ".plot",
        "tasks": ".timeline",
        "settings": ".ranks",
        "spending": ".plot",
        "check": ".draft-box",
        "tables": ".list",
        f"tables/{user.get('batches')['batches'][0]['id']}": ".heat",
    }
    for path, ready in (pages | {f"runs/{run}": "text=Filed under" for run in runs}).items():
        page.goto(f"/{path}")
        page.locator(ready).first.wait_for()
        assert axe_findings(page) == [], path
        assert page.evaluate("document.documentElement.scrollWidth") <= width, path
        assert page.locator("main img, main b, main [href^=javascript]").count() == 0, path


def test_a_member_is_made_from_an_archetype_and_chatted_with(page, fake):
    fake.script = deliberating(answer=Reply("SQLite is enough.", first_token_s=0.5))
    page.goto("/office")
    press(page, "+ Editor")
    fill(page, Name="Red pen")
    choose(page, "Model", HAIKU)
    press(page, "Save")
    page.locator(".member").click()
    press(page, "Chat with Red pen")
    for question in ("First question", "Second question", "Third question"):
        expect(page.locator("[data-seat]")).to_have_count(1)
        ask(page, question)
        expect(page.locator("h1")).to_have_text(question)
        page.get_by_text("Filed under").wait_for()
    assert [seen.seat for seen in fake.calls] == [HAIKU] * 3
    assert all(words in fake.calls[2].prompt for words in ("jargon", "First question"))
    page.goto("/office")
    expect(page.locator(".member")).to_contain_text("SQLite is enough")


def test_a_line_up_is_saved_exported_and_imported(page, tmp_path):
    page.goto("/")
    for name in ("Options", "Groq"):
        press(page, name)
    expect(page.locator("[data-seat]")).to_have_count(10)
    fill(page, **{"Pack name": "Ten"})
    press(page, "Save as a pack")
    page.get_by_text("Saved “Ten”").wait_for()
    page.goto("/office")
    with page.expect_download() as download:
        page.get_by_role("link", name="YAML").first.click()
    download.value.save_as(file := tmp_path / "ten.yaml")
    for name in ("Delete: Ten", "Delete for good"):
        press(page, name)
    expect(page.get_by_role("button", name="Use Ten")).to_have_count(0)
    page.get_by_label("Import a pack").set_input_files(file)
    page.get_by_text("Would add 'Ten' (vote, 10 seats").wait_for()
    for name in ("Add it", "Use Ten"):
        press(page, name)
    expect(page.locator("[data-seat]")).to_have_count(10)


def test_a_saved_prompt_is_filled_in_from_the_question_box(page, fake):
    page.goto("/office")
    press(page, "New prompt")
    fill(page, Name="Safe", Prompt="Is {{thing}} safe?")
    press(page, "Save")
    page.get_by_role("button", name="Edit Safe").wait_for()
    page.goto("/")
    choose(page, "Saved prompts", "Safe")
    fill(page, thing="tea")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Question", exact=True)).to_have_value("Is tea safe?")
    assert fake.calls == []


def test_a_task_is_scheduled_and_shows_its_last_change(page, fake, engine, user):
    page.goto("/tasks")
    press(page, "New task")
    fill(page, Name="Oceans", Question=QUESTION)
    choose(page, "When", "weekly")
    fill(page, **{"Time zone": "Asia/Tokyo"})
    press(page, "Save")
    expect(page.locator(".task")).to_contain_text("Every Mon at 09:00, Asia/Tokyo")
    Scheduler(engine).start()
    for bars, vote in enumerate(("AGREE", "DISAGREE"), 1):
        fake.script = votes(vote)
        press(page, "Run now")
        expect(page.locator(".timeline a")).to_have_count(bars)
    expect(page.locator(".task")).to_contain_text("was Agree, and is now Disagree")


def test_a_batch_earns_a_probability_and_ranks_are_adopted_in_one_click(page, user, fake):
    user.set(seats=[HAIKU, LUNA])
    page.goto("/tables")
    rows = "\n".join(["question;truth;tag", *(f"Claim {n};{n % 4 > 0};seas" for n in range(20))])
    page.get_by_label("Choose a file").set_input_files(
        {"name": "q.csv", "mimeType": "text/csv", "buffer": rows.encode()}
    )
    expect(page.locator("main")).to_contain_text("Estimate: about $")
    assert fake.calls == []
    press(page, "Ask all 20 rows")
    expect(page.locator("main")).to_contain_text("15 right, 5 wrong")
    page.goto("/")
    ask(page)
    page.get_by_text("Filed under").wait_for()
    run_id = user.get("runs")["runs"][0]["id"]
    user.client.patch(f"/api/runs/{run_id}/marks", json={"tag": "seas"})
    page.reload()
    expect(page.locator(".earned")).to_contain_text("learned from 20 of your “seas” outcomes")
    page.get_by_role("button", name="True", exact=True).click()
    eventually(lambda: user.get("runs")["runs"][0]["truth"])
    page.goto("/fame")
    press(page, "Adopt these ranks")
    page.get_by_text("Adopted.").wait_for()
    assert [rank["weight"] for rank in user.get("settings")["ranks"]] == [3, 3]


def test_every_key_is_checked_in_one_click(page, fake):
    fake.list_reply = rejection()
    page.goto("/settings")
    press(page, "Check the keys")
    expect(page.get_by_text("Check failed")).to_have_count(8)
