import os
import re
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait

from zelit.runner.record import Outcome
from zelit.runner.status import Status
from zelit.trace import records
from zelit.triage import lines
from zelit.triage.report.timeline import Timeline

MARKUP = """'"></svg></pre></script><img/src=x><b/id=injected>&lt;"""

FLAGS = (
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--window-size=1600,1000",
)


@pytest.fixture(scope="module")
def page(zelit, runs):
    done = zelit("report", "v1", "v2", "leaky", "-o", "report.html", cwd=runs)
    assert done.returncode == 0 and "SIMULATED" in done.stderr
    return runs / "report.html"


@pytest.fixture
def marked_up_page(zelit, edited, tmp_path):
    """Of a run that has markup wherever a log or a device has a say."""

    def mark_up(record):
        record.update(complete=False, reason=MARKUP)
        record["device"]["devices"][0]["name"] = f"{MARKUP}\x1b\ud800"
        for test in record["tests"]:
            test.update(id=test["id"] + MARKUP, params={"p": MARKUP}, rules=[MARKUP])
            test.update(signature=MARKUP, summary=MARKUP, message=MARKUP)

    run = edited("leaky", mark_up)
    for trace in run.rglob("*.log"):
        trace.write_bytes(trace.read_bytes().replace(b" home", f" {MARKUP}".encode()))
    assert zelit("report", run, "-o", tmp_path / "page.html").returncode == 0
    return tmp_path / "page.html"


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    chromium, chromedriver = shutil.which("chromium"), shutil.which("chromedriver")
    assert chromium and chromedriver, "apt install chromium chromium-driver"
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    for flag in (*FLAGS, f"--user-data-dir={tmp_path_factory.mktemp('chromium')}"):
        options.add_argument(flag)
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    with webdriver.Chrome(options, webdriver.ChromeService(chromedriver)) as started:
        yield started


def find(browser, selector):
    return browser.find_element(By.CSS_SELECTOR, selector)


def shown(browser, selector):
    found = browser.find_elements(By.CSS_SELECTOR, selector)
    return [element.text for element in found if element.is_displayed()]


def test_the_page_stands_alone_and_says_simulated(page):
    html = page.read_text()
    assert "<title>zelit report (SIMULATED)</title>" in html and "hardware pass" not in html
    assert not re.search(r'src=|href="[^#]|url\(|@import', html)
    assert html.count("<svg") == 4


def test_markup_in_a_run_is_escaped(marked_up_page):
    html = marked_up_page.read_text()
    assert "<img" not in html and "&lt;img" in html and r"\x1b\ud800" in html


def test_a_run_whose_set_up_failed_has_a_page(zelit, tmp_path):
    zelit("run", "--driver", "absent", "-o", "run", cwd=tmp_path)
    assert zelit("report", "run", "-o", "page.html", cwd=tmp_path).returncode == 0
    assert "Not complete: the set-up failed" in (tmp_path / "page.html").read_text()


def test_a_timeline_follows_the_object_through_its_buffer_and_marks_what_is_wrong():
    ledger = [
        records.Create("home", "context", by="app"),
        records.Alloc("probe#1", "host", "home", "runtime", 1),
        records.Create("away", "context", by="app"),
        records.Alloc("memory", "host", "home", "app", 8),
        records.Wrap("memory", "buffer", "transfer"),
        records.Data("buffer", "[0]"),
        records.Free("memory", "away", "runtime"),
        records.Free("memory", "home", "runtime"),
    ]
    failure = Outcome("", "", {}, [], Status.FAIL, 0, f"found {ledger[5]}")
    timeline = Timeline.of(lines.numbered(ledger), failure)
    [bar] = timeline.bars
    assert list(timeline.lanes) == ["home", "away"] and timeline.left_out == 1
    assert (bar.name, bar.lane, bar.is_subject, bar.start, bar.end) == ("memory", "home", 1, 2, 5)
    wrong = [(row.line.number, row.lane) for row in timeline.rows if row.is_wrong]
    assert wrong == [(6, "home"), (7, "away"), (8, "home")]


@pytest.mark.browser
def test_cases_stand_against_runs_and_can_be_filtered(browser, page):
    def cases(count):
        WebDriverWait(browser, 60).until(lambda _: shown(browser, "output") == [count])
        return [name.rpartition("/")[2] for name in shown(browser, "#cases td.first")]

    def clear():
        find(browser, "button[type=reset]").click()
        cases("3 of 3 cases")

    browser.get(page.as_uri())
    assert shown(browser, "#cases tr:last-child .tag") == ["pass", "xfail", "fail"]
    leaking = ["pooling-off-host-transfer.py", "transfer-host.py"]

    find(browser, "[name=text]").send_keys("OWNERSHIP=keep")
    assert cases("1 of 3 cases") == ["pooling-off-shared-keep.py"]
    clear()
    Select(find(browser, "[name=status]")).select_by_visible_text("fail")
    assert cases("2 of 3 cases") == leaking
    Select(find(browser, "[name=family]")).select_by_visible_text("accounting")
    assert cases("1 of 3 cases") == leaking[:1]
    clear()
    find(browser, "[name=differs]").click()
    assert cases("2 of 3 cases") == leaking
    find(browser, "#rules summary").click()
    find(browser, "#rule-S30 button").click()
    assert cases("1 of 3 cases") == ["pooling-off-shared-keep.py"]
    find(browser, "#failures button").click()
    assert cases("2 of 3 cases") == leaking
    assert browser.get_log("browser") == []


@pytest.mark.browser
def test_rule_coverage_shows_what_held_broke_and_never_ran(browser, page):
    browser.get(page.as_uri())
    assert shown(browser, "main > :first-child h2")[0].startswith("SIMULATED: Failed")
    assert shown(browser, "#rule-S23 .tag") == ["ok 2", "known 2/2", "FAIL 2/2"]
    assert shown(browser, "#rule-S24 .tag") == []
    find(browser, "#rules tbody:last-child summary").click()
    assert shown(browser, "#rule-S24 .tag") == ["untested"] * 3


@pytest.mark.browser
def test_a_failure_opens_as_a_timeline_with_a_lane_for_each_context(browser, page):
    browser.get(page.as_uri())
    assert shown(browser, ".timeline") == []
    find(browser, "#cases a.fail").click()
    assert shown(browser, ":target .lane text") == ["home", "away", "third"]
    home, leak = find(browser, ":target .lane rect").rect, find(browser, ":target .bar.leaked").rect
    assert home["x"] < leak["x"] < home["x"] + home["width"]
    assert leak["y"] + leak["height"] > home["y"] + home["height"]  # it outlives its context
    assert shown(browser, ":target .line.wrong")[0].startswith("finding leak of memory")
    find(browser, "body").send_keys(Keys.ESCAPE)
    assert shown(browser, ".timeline") == []


@pytest.mark.browser
def test_markup_in_a_run_stays_text_in_the_browser(browser, marked_up_page):
    browser.get(marked_up_page.as_uri())
    find(browser, "#cases a.fail").click()
    assert browser.find_elements(By.CSS_SELECTOR, "img, #injected") == []
    assert shown(browser, ":target pre") == shown(browser, ":target .summary") == [MARKUP]
    assert shown(browser, ":target .lane text")[0] == MARKUP
    assert shown(browser, "output") == ["3 of 3 cases"] and browser.get_log("browser") == []
