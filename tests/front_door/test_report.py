"""The report, and the review page on what a real build makes of a picture, a recording and bad input."""

import json

import pytest

from gift import Dataset, build
from gift.report.dropped import PLAIN_WORDS
from gift.schemas.reasons import Reason
from tests.browser import browser, browsing, serving
from tests.making import ffmpeg, gift_json, speech

SETTINGS = {"transcribe.model": "openai/whisper-tiny", "ingest.test_share": 0, "ingest.validation_share": 0}
SETTINGS |= {f"perceive.{name}.enabled": False for name in ("faces", "sounds", "scene")}
QUESTIONS = (
    "video,question,answer,notes\ncard,What is shown?,<b>Bars</b> of colour.,x\ncall,When do they go?,At midday.,x\n"
)


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    (videos := folder / "in").mkdir()
    ffmpeg("-f lavfi -i smptebars=s=160x120 -frames:v 1", videos / "card.jpg")
    ffmpeg("-f lavfi -i color=blue:s=160x120 -frames:v 1", videos / "blank.jpg")
    speech(videos / "call.wav", "This is a wonderful day, and I love it. We leave at noon.")
    (videos / "<i>broken.mp4").write_text("Not a video.")
    (folder / "questions.csv").write_text(QUESTIONS + "card,Why is it so?,,x\n")
    build(videos, folder / "out", questions=folder / "questions.csv", settings=SETTINGS, progress=False)
    return folder / "out"


def test_every_reason_has_plain_words():
    assert set(PLAIN_WORDS) == set(Reason)


@pytest.mark.models
def test_the_report_says_what_was_got_and_what_was_lost(out, synthetic):
    with browser() as page:
        page.driver.get((out / "report/index.html").as_uri())
        call, seconds = Dataset(out).count() - 1, max(clip.seconds for clip in Dataset(out).clips())
        assert page.find("#sources tr", "call.wav").text.split()[1:5] == [
            "train",
            "1",
            f"{seconds / 60:.2f}",
            str(call),
        ]
        page.find("#sources tr", "No records: no question could be asked")
        assert "<i>broken.mp4" in page.find("#failures").text and "notes" in page.find("#notices").text
        assert "Why is it so?" in page.find("#dropped tr", "The scene does not answer your question").text
        page.find("#review", "the share that is true is unknown")
        page.driver.get(f"file://{synthetic}/report/index.html")
        assert page.find("#audit tr", "longest option").text.count("%") == 4


@pytest.mark.models
def test_a_picture_and_a_recording_are_reviewed_and_a_correction_is_applied(out):
    with serving(out) as server, browsing(server.url) as page:
        page.find("[name=search]").send_keys("card")
        page.find("#response", "<b>Bars</b>")
        page.wait_for(lambda: page.find("#photo").get_property("naturalWidth") == 160 and not page.all("#controls"))
        page.find("[name=search]").clear()
        page.find("[name=search]").send_keys("call.wav")
        page.find("#no-picture")
        page.look()
        page.find("#play").click()
        page.wait_for(lambda: page.evaluate("document.querySelector('video').duration") > 2)

        page.find("[data-view=scenes]").click()
        page.find("#dialogue .words", "wonderful").click()
        page.find("#fields textarea").clear()
        page.find("#fields textarea").send_keys("This is a dreadful day.")
        page.find("#touches", "dreadful day")
        page.find("#confirm").click()
        page.find("#apply", "Apply 1 correction").click()
        page.find("#corrections li", "tester · applied")
    records = list(Dataset(out).records())
    assert "wonderful" not in json.dumps([record.response for record in records])
    correction = json.loads((out / "corrections.jsonl").read_text())
    with (out / "corrections.jsonl").open("a") as log:
        print(json.dumps(correction | {"text": "This is a grey day."}), file=log)
    stages = gift_json("shard", "--out", out)["stages"]
    computed = {name for name, counts in stages.items() if counts.get("computed")}
    assert {"corrections", "verify"} <= computed <= {"corrections", "questions", "score", "generate", "verify", "shard"}
