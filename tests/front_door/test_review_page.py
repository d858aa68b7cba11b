"""The review page, in a browser."""

import shutil

import pytest
from selenium.webdriver import Keys
from selenium.webdriver.common.by import By

from gift import Dataset
from gift.review.ledger import Ledger
from gift.review.log import read_corrections
from gift.transforms.wording.terms import times_in
from tests.browser import browser, serving
from tests.synthetic.datasets import synthetic_dataset
from tests.synthetic.scene import START

MARKUP = "<img src=x onerror=alert(1)> is what I said."
PRESS = """const press = (key, repeat) =>
    document.body.dispatchEvent(new KeyboardEvent('keydown', {key, repeat, bubbles: true}));"""
# From within the page, so that no delay of the driver's gives time to look: while it loads, and as soon as it has.
HASTY_KEYS = f"""{PRESS}
    for (const key of 'aar') press(key);
    const loaded = new MutationObserver(() => {{ loaded.disconnect(); press('r'); }});
    loaded.observe(document.body, {{attributeFilter: ['aria-busy']}});"""


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return synthetic_dataset(
        tmp_path_factory.mktemp("page") / "dataset",
        8,
        lines=[MARKUP, "Nothing more to add.", "So we left.", "It rained."],
    )


@pytest.fixture(scope="module")
def firefox():
    with browser() as page:
        yield page


@pytest.fixture
def folder(built, tmp_path):
    return shutil.copytree(built, tmp_path / "dataset")


@pytest.fixture
def page(firefox, folder):
    with serving(folder) as server:
        firefox.resize(1360, 820)
        firefox.open(server.url)
        yield firefox


def verdicts(folder):
    return [decision.verdict for decision in Ledger(folder).decisions.values()]


def video(page, name):
    return page.evaluate(f"document.querySelector('video').{name}")


def test_evidence_and_steps_play_in_a_clip_that_starts_after_0(page):
    page.select("[name=task]", "change")
    page.find("#about", "change")
    assert "<img src=x" in page.find("#timeline").text and not page.evaluate("document.querySelector('img[src=x]')")
    page.wait_for(lambda: len(page.all("#frames img")) == 8)
    (face := page.find("#evidence button", "face")).click()
    page.find("#box")
    page.wait_for(lambda: video(page, "readyState") > 1)
    assert video(page, "currentTime") == pytest.approx(float(face.text.partition("–")[0]) - START, abs=0.1)
    assert video(page, "mozHasAudio") and not video(page, "controls")
    assert page.find("#controls").rect["y"] >= page.find("#video").rect["y"] + page.find("#video").rect["height"]

    # One lane holds both of a person's stretches in view, and the mark follows them into their close-up.
    lanes = [lane for lane in page.all(".lane") if lane.find_element(By.TAG_NAME, "span").text.endswith("in view")]
    assert len(lanes) == 2 and not page.all(".lane > span", "person 1")
    lanes[1].find_elements(By.TAG_NAME, "button")[1].click()
    page.wait_for(lambda: page.evaluate("document.querySelector('#box').style.left") == "35%")

    step = page.all("#steps button", "supported")[0]
    step.click()
    page.wait_for(lambda: video(page, "played.length") and video(page, "paused"))
    assert video(page, "played.start(0)") == pytest.approx(times_in(step.text)[0] - START, abs=0.15)
    page.resize(390, 800)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


@pytest.mark.parametrize("control", ["[data-key=r]", "[name=sample]", "#evidence button"])
def test_space_plays_whatever_was_clicked(page, folder, control):
    page.look()
    page.find(control).click()
    page.look()
    decided, sampling = verdicts(folder), page.find("[name=sample]").is_selected()
    page.press(" ")
    page.wait_for(lambda: video(page, "played.length"))
    assert (verdicts(folder), page.find("[name=sample]").is_selected()) == (decided, sampling)


def test_no_key_decides_a_record_that_has_not_been_seen(page, folder):
    page.look()
    page.driver.execute_script(HASTY_KEYS)
    page.look()
    page.driver.execute_script(f"{PRESS} for (const key of 'aaaaa') press(key, true);")
    page.find("[name=status]").send_keys("rej")
    page.look()
    assert verdicts(folder) == ["accepted"]


def test_an_edit_is_never_lost(page, folder):
    page.select("[name=task]", "face")
    page.look()
    page.press("e")
    page.find("textarea[name=response]").clear()
    page.find("textarea[name=response]").send_keys("They look")
    page.find("#evidence button").click()
    page.press(" fearful, not happy. <b>A rare</b> edit.")
    page.driver.refresh()
    page.look()
    assert page.find("textarea[name=response]").get_property("value").startswith("They look fearful") and not verdicts(
        folder
    )

    page.find("[data-key=a]").click()
    page.look()
    page.press("k")
    assert page.find("#response", "<b>A rare</b> edit.") and page.find(
        "#short", "Short answer: fearful · label: fearful"
    )
    for key in "rkak":
        page.look()
        page.press(key)
    page.look()
    (decision,) = Ledger(folder).decisions.values()
    assert decision.verdict == "edited" and decision.response.endswith("edit.")

    page.find("[name=search]").send_keys("edit. fearful", Keys.ENTER)
    page.find("#position", "1 of 1")
    page.find("#original summary").click()
    page.find("#original p", decision.subject.response)
    page.look()
    page.press("t")
    page.wait_for(lambda: not verdicts(folder))


def test_a_second_tab_asks_before_it_overrules_an_edit(page, folder):
    first, address = page.driver.current_window_handle, page.driver.current_url
    page.driver.switch_to.new_window("tab")
    page.open(address)
    page.press("e")
    page.find("textarea[name=response]").send_keys(" Mended.", Keys.CONTROL, Keys.ENTER)
    page.find("#response", "Mended.")
    page.driver.close()
    page.driver.switch_to.window(first)
    page.look()
    page.press("r")
    assert page.find("#message", "another tab") and page.find("#response", "Mended.") and verdicts(folder) == ["edited"]


def test_paging_undo_and_a_reload_keep_the_place(page):
    page.select("[name=status]", "undecided")
    page.look()
    total = int(page.find("#position").text.split()[-1])
    page.all("#list li")[49].click()
    page.find("#position", "50 of")
    page.press("j")
    page.find("#position", "51 of")
    following = page.evaluate("location.hash")
    page.press("k")
    for key, position in (("a", f"50 of {total - 1}"), ("u", f"50 of {total}"), ("a", f"50 of {total - 1}")):
        page.look()
        page.press(key)
        page.find("#position", position)
    page.driver.refresh()
    page.look()
    assert page.evaluate("location.hash") == following and page.find("[name=status]").get_property("value") == "open"


def test_a_random_sample_estimates_the_truth(page):
    page.find("[name=search]").send_keys("no such words")
    page.find("#position", "No record matches.")
    page.find("[name=sample]").click()
    for key in "aaar":
        page.look()
        page.press(key)
    page.find("#estimate", "75% true (95% interval 30% to 95%), from 4 drawn at random")


def test_sampler_and_multiple_choice_records(page, folder):
    dataset = Dataset(folder)
    choice = next(record for record in dataset.records() if record.options)
    page.find("[name=search]").send_keys(choice.id)
    page.look()
    assert page.find("#options .right").text == choice.answer and len(page.all("#options li")) == len(choice.options)
    page.find("[name=search]").clear()
    page.find("[name=search]").send_keys(next(dataset.records(task="descriptive")).id)
    page.find("#notes", "mixed with two other clips")


def test_correcting_a_scene(page, folder):
    page.press("s")
    page.look()
    page.find("[name=search]").send_keys("clip-0", Keys.ENTER)
    page.look()
    page.wait_for(lambda: len(page.all("#people > li")) == 3 and len(page.all("#boxes .named")) == 2)
    page.wait_for(
        lambda: (
            page.evaluate("[...document.querySelectorAll('#people img')].filter((own) => own.naturalWidth).length") == 4
        )
    )

    def save(summary):
        assert "This touches" in page.find("#touches", summary).text
        page.find("#confirm").click()
        page.find("#corrections li", summary)
        page.look()

    page.all("#dialogue .speaker")[1].click()
    page.find("#touches", "That changes nothing.")
    page.find("#fields select").send_keys("someone else")
    save("someone else's")
    page.all("#dialogue .words")[0].click()
    page.find("#fields textarea").send_keys(" <i>rare</i>")
    save("<i>rare</i>")
    page.all("#people button", "Reword")[1].click()
    page.find("#fields [name=text]").send_keys(" <b>there</b>")
    save("<b>there</b>")
    page.all("#people button", "Split")[1].click()
    page.find("#fields [type=checkbox]").click()
    save("is not the person")
    page.all("#people button", "Same as")[2].click()
    save(" is the person")
    page.find("#timeline button", "neutral").click()
    page.find("#chosen button", "Relabel").click()
    page.select("#fields select", "sad")
    save("“sad”")
    page.find("#timeline button", "sad").click()
    page.find("#chosen button", "Remove").click()
    save("is not there")
    page.find("#people button", "Not a person").click()
    save("is not a person")
    page.find("#corrections button", "Take back").click()
    page.find("#apply", "Apply 7 corrections")
    assert not page.evaluate("document.querySelector('main i:not(.rail i), main li b b')") and not verdicts(folder)
    assert {line.by for line in read_corrections(str(folder))} == {"tester"}

    page.find("#apply").click()  # A made-up dataset has no videos to build from.
    page.find("#message", "Error:")
