import json
import re
import shutil

import pytest
from helpers import lively_game, play_out, rig
from playwright.sync_api import expect, sync_playwright
from reversi_helpers import PASSING

from sakiyomi.mahjong import Game, Rules
from sakiyomi.mahjong.records.mjai_writer import write_mjai
from sakiyomi.reversi import Board

pytestmark = pytest.mark.browser
HOSTILE = "</script><img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def open_page(browser):
    """Opens pages, and fails the test on any console error but the `expected` ones."""
    errors, contexts = [], []

    def open_page(url, expected="\0", **settings):
        contexts.append(browser.new_context(**{"locale": "en", "reduced_motion": "reduce"} | settings))
        page = contexts[-1].new_page()
        page.on("console", lambda line: line.type == "error" and expected not in line.text and errors.append(line.text))
        page.on("pageerror", errors.append)
        page.goto(url)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not errors


def all_scenes_text(page):
    return page.evaluate("""() => {
        const [next, texts] = [document.querySelector("[data-unit=event][data-way='1']"), new Set()];
        while (next.ariaDisabled !== "true") next.click(), texts.add(document.querySelector("main").textContent);
        return [...texts].join();
    }""")


def test_an_upload_leads_to_a_mistake_and_its_link(open_page, site, logs):
    page = open_page(site.url)
    page.set_input_files("[type=file]", logs / "00.mjlog")
    expect(page.locator(".summary h2")).to_have_text("Ann")
    everything = page.locator(".mistakes li").count()
    page.select_option("[name=size]", "large")
    page.select_option("[name=category]", "efficiency")
    assert 0 < page.locator(".mistakes li").count() < everything
    page.get_by_label("Next mistake").click()
    expect(page.locator(".reason")).to_contain_text("Large · EfficiencyThe model prefers")
    expect(page.locator(".table .played")).to_have_count(1)
    page.wait_for_url("**#*")
    reason = page.inner_text(".reason")
    assert open_page(page.url).inner_text(".reason") == reason
    page.click("[data-do=language]")
    expect(page.locator(".reason")).to_contain_text("モデル")


def test_a_pasted_stream_of_one_seat_draws_to_its_end(open_page, site):
    page, events = open_page(site.url), [*lively_game(1).events(), *lively_game(0).events(2)[:-40]]
    page.fill("[name=link]", json.dumps(events))
    page.get_by_role("button", name="Review").click()
    page.fill("[name=game]", "2")
    page.click("[data-do=choose]")
    page.wait_for_selector(".summary")
    expect(page.get_by_role("note")).to_contain_text("cut off")
    page.click("[data-tab=move]")
    assert not re.search(r"undefined|NaN|null|false|\[object", all_scenes_text(page))


def test_a_file_that_is_no_log_or_too_large_is_named(open_page, site):
    page = open_page(site.url, expected="status of 400")
    for size, reason in [(9, "<b>.txt: not a game log"), (2**23 + 1, "<b>.txt is larger than 8 MB")]:
        page.set_input_files("[type=file]", {"name": "<b>.txt", "mimeType": "text/plain", "buffer": b"x" * size})
        expect(page.get_by_role("alert")).to_contain_text(reason)


def test_a_saved_report_works_offline_by_keys_wheel_and_touch(open_page, run, logs, tmp_path):
    run("review", logs / "00.mjlog", "-o", tmp_path / "game.html")
    page = open_page(
        (tmp_path / "game.html").as_uri() + "#20", offline=True, viewport={"width": 360, "height": 740}, has_touch=True
    )
    expect(page.locator(".table")).to_be_visible()
    hidden = page.locator(".hand use[href='#tile-back']")
    assert hidden.count() > 30
    page.keyboard.press("h")
    assert hidden.count() == 0
    page.keyboard.press("ArrowRight")
    page.wait_for_url("**#21")
    page.hover(".board")
    page.mouse.wheel(0, -100)
    page.wait_for_url("**#20")
    fingers = page.context.new_cdp_session(page)
    for kind, points in [("touchStart", [300]), ("touchMove", [200]), ("touchMove", [100]), ("touchEnd", [])]:
        fingers.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": 200} for x in points]})
    page.wait_for_url(lambda url: int(url.rpartition("#")[2]) > 20)
    expect(page.locator(".reason")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.keyboard.press("PageDown")
    page.keyboard.press("ArrowLeft")
    expect(page.locator(".result .scores tr")).to_have_count(4)


def test_every_scene_draws(open_page, run, logs, tmp_path):
    run("review", logs / "02.mjlog", "-o", tmp_path / "game.html")
    page = open_page((tmp_path / "game.html").as_uri() + "#0", locale="ja")
    page.wait_for_selector(".table")
    text = all_scenes_text(page)
    assert all(word in text for word in ("リーチ", "ポン", "最終結果"))
    assert not any(word in text for word in ("undefined", "NaN", "null", "false", "[object"))


@pytest.mark.parametrize("command", ["review", "convert", "trend"])
def test_a_name_stays_text(open_page, run, tmp_path, command):
    (tmp_path / "logs").mkdir()
    log, report = tmp_path / "logs" / "<img src=x>.mjson", tmp_path / "game.html"
    log.write_bytes(write_mjai(play_out(Game(1, Rules("hand"), names=[HOSTILE, "b", "c", "d"])).record()))
    arguments = {
        "review": ["review", log, "-o"],
        "convert": ["convert", log],
        "trend": ["review", log.parent, "--player", HOSTILE, "-o"],
    }
    assert run(*arguments[command], report).returncode == 0
    page = open_page(report.as_uri() + "#9999" * (command != "trend"))
    expect(page.locator(".side")).to_contain_text(HOSTILE)
    assert page.locator("img").count() == 0
    assert page.locator(".trend circle").count() == (command == "trend")


def test_a_game_through_a_call_a_riichi_and_a_reload(open_page, site):
    def start(hand, draws):
        site.deals.append(rig({0: hand}, draws, indicators="4z", rules=Rules("hand", red_fives=False)))
        page.select_option("[name=opponent]", "tsumogiri")
        page.select_option("[name=seat]", "0")
        page.get_by_role("button", name="Start").click()

    def discard(tile):
        page.locator(f".own[role=button][aria-label='{tile}']").last.click()

    page = open_page(f"{site.url}/play")
    start("123567m34p229s77z", "1z 7z 2z 5p")
    discard("1z")
    page.click("[data-do=pon]")
    expect(page.locator("[data-seat='0'] .meld")).to_have_count(1)
    page.reload()
    page.click("[data-do=hint]")
    expect(page.locator(".option.preferred")).to_contain_text("Tenpai")
    discard("9s")
    page.click("[data-do=ron]")
    expect(page.locator(".result .yaku")).to_have_text("Chun1")

    page.get_by_role("button", name="New game").click()
    start("123567m345p2267s", "1z 2z 3z 5z 6z 1z 8s")
    page.click("[data-do=riichi]")
    page.click("[data-do=ron]")
    expect(page.locator("[data-seat='0'] .discard.riichi")).to_have_count(1)
    expect(page.locator(".result .yaku")).to_contain_text("Double riichi")
    page.click("[data-do=review]")
    expect(page.locator(".summary .figures")).to_contain_text("3Decisions")


def test_what_would_you_discard(open_page, site):
    page = open_page(f"{site.url}/hand")
    for tiles, words in [
        ("23467m2278p456s39s", "1-shanten"),
        ("234678m34p34099s", "ukeire 8"),
        ("234678m345p34099s", "2,000"),
    ]:
        page.fill("[name=tiles]", tiles)
        page.keyboard.press("Enter")
        expect(page.locator("main")).to_contain_text(words)


def test_a_notebook_shows_the_table(open_page):
    page = open_page("about:blank")
    page.set_content(lively_game(0)._repr_html_())
    expect(page.frame_locator("iframe").locator(".own").first).to_be_visible()


def test_reversi_through_a_pass_to_the_end(open_page, site):
    page = open_page(f"{site.url}/reversi#colour=white&level=1&moves={PASSING[:-2]}")
    page.get_by_label("f8", exact=True).click()
    expect(page.get_by_role("status")).to_have_text("Black has no move and passes. Your move.")
    page.click("[data-do=hint]")
    expect(page.locator(".squares button:enabled")).to_have_text([re.compile(r"\d")] * 3)
    page.click("[data-do=undo]")
    page.wait_for_url(f"**moves={PASSING[:-2]}")
    page.get_by_label("f8", exact=True).click()
    expect(page.locator(".transcript")).to_have_text(PASSING)
    page.reload()
    while page.wait_for_selector("[data-turn=white], [data-turn=over]").get_attribute("data-turn") == "white":
        before = page.inner_text(".transcript")
        page.locator(".squares button:enabled").first.click()
        expect(page.locator(".transcript")).not_to_have_text(before)
    end = Board.from_moves(page.inner_text(".transcript"))
    assert end.over
    expect(page.locator(".figures b")).to_have_text([str(discs) for discs in end.discs])
    expect(page.get_by_role("status")).to_contain_text("wins" if end.margin else "draw")
    assert len(page.get_attribute(".margins polyline", "points").split()) == 61 - end.empties


def test_reversi_names_an_illegal_move_and_moves_first_for_black(open_page, site):
    page = open_page(f"{site.url}/reversi#colour=white&moves=f5a1", expected="status of 400")
    expect(page.get_by_role("alert")).to_contain_text("move 2, a1, is illegal")
    page.click("[data-do=new]")
    expect(page.locator(".figures b")).to_have_text(["4", "1"])
