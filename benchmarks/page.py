"""In Chromium: from a provider's chunk to the screen, and frames with 64 seats streaming."""

from typing import Any

from playwright.sync_api import Page, sync_playwright

from benchmarks.rig import Rig, p95, running
from consensus.config import court
from tests.browser.support import launch
from tests.fake import Reply, ballot
from tests.fake.server import SENT_AT

# Each stamp's delay is taken in the frame after the one that drew it.
WATCH = """() => {
  Object.assign(window, { lags: [], gaps: [] });
  const seen = new Set();
  let [last, drawn] = [performance.now(), []];
  requestAnimationFrame(function frame(now) {
    gaps.push(now - last);
    lags.push(...drawn.map((stamp) => Date.now() - Number(stamp)));
    const text = document.querySelector(".seat-card")?.textContent ?? "";
    drawn = (text.match(/\\d{13}/g) ?? []).filter((stamp) => !seen.has(stamp) && seen.add(stamp));
    last = now;
    requestAnimationFrame(frame);
  });
}"""


def script(seen: Any) -> Any:
    if seen.prompt.endswith("Warm up"):
        return Reply()
    seconds = 6 + len(seen.model) / 8  # at about 80 tokens a second
    return Reply(SENT_AT * 130 + "\n" + ballot(), first_token_s=2, streaming_s=seconds)


def watch(page: Page, rig: Rig, **body: Any) -> tuple[list[float], list[float]]:
    run_id = rig.post("runs", question="Is it?", budget_usd=99, **body)["id"]
    page.goto(f"{rig.url}/runs/{run_id}")
    page.locator("[data-seat]").first.click()
    page.wait_for_timeout(1000)
    page.evaluate(WATCH)
    list(rig.follow(run_id))
    page.wait_for_timeout(500)
    return page.evaluate("lags"), page.evaluate("gaps.slice(1)")


def main() -> None:
    many = (court.SEATS * 6)[:64]
    cases: dict[str, Any] = {
        "12 seats": {},
        "8 cards": {"seats": many[:8], "mode": "parallel"},
        "64 seats": {"seats": many},
        "64 cards": {"seats": many, "mode": "parallel"},
    }
    with running(script) as rig, sync_playwright() as playwright:
        page = launch(playwright).new_page(viewport={"width": 1440, "height": 900})
        for name, body in cases.items():
            lags, gaps = watch(page, rig, **body)
            slow = sum(gap > 50.5 for gap in gaps)
            print(f"{name}: chunk to screen p95 {p95(lags):.0f} ms;", end=" ")
            print(f"longest frame {max(gaps):.0f} ms, {slow} of {len(gaps)} over 50 ms")
