import re

from playwright.sync_api import expect

from tests.browser.support import choose, fill, press
from tests.support import LUNA, QUESTION

DAILY = {"name": "Oceans", "question": QUESTION, "schedule": {"every": "daily"}}


def test_a_tasks_buttons_leave_an_open_form_and_its_typing(page, user):
    user.post("tasks", **DAILY)
    page.goto("/tasks")
    expect(page.locator(".task")).to_contain_text(re.compile(r"about \$0\.\d+ a run"))
    press(page, "Edit Oceans")
    fill(page, Question="Half a thought")
    press(page, "Run now")
    expect(page.get_by_role("link", name="Latest run")).to_be_visible()
    press(page, "Pause")
    expect(page.locator(".task")).to_contain_text("Paused")
    expect(page.get_by_label("Question", exact=True)).to_have_value("Half a thought")
    press(page, "Save")
    expect(page.locator(".task")).to_contain_text("Half a thought")
    assert user.get("tasks")["tasks"][0]["plan"]["paused"]


def test_a_task_without_its_pack_is_paused_and_a_failed_save_shows_what_is_stored(page, user):
    user.post("packs", name="few", seats=[LUNA])
    user.post("tasks", **DAILY, council="few")
    user.client.delete("/api/packs/few?anyway=true")
    page.goto("/tasks")
    press(page, "Pause")
    press(page, "Go on")
    task = page.locator(".task")
    expect(task.get_by_role("alert")).to_contain_text("Its pack “few” was deleted")
    expect(task).to_contain_text("Paused")
    page.noise.clear()  # the browser reports the refusal too
    press(page, "Edit Oceans")
    expect(page.locator(".editor option:checked").first).to_have_text("few (deleted)")
    choose(page.locator(".editor"), "Council", "court")
    press(page, "Save")
    expect(task).not_to_contain_text("was deleted")
