import http.client
import json

import pytest
from selenium.webdriver import Keys
from selenium.webdriver.common.by import By

from gift import Dataset
from gift.review.ledger import Ledger
from tests.browser import browsing, serving
from tests.front_door.small_corpus import without_twins
from tests.synthetic.datasets import synthetic_dataset

MARKUP = "<img src=x onerror=alert(1)> is what I said."


@pytest.fixture
def server(own_copy):
    with serving(own_copy) as running:
        yield running


def request(server, method, path, body=None, **headers):
    connection = http.client.HTTPConnection("127.0.0.1", server.server_port)
    connection.request(method, path, body and json.dumps(body), {"Content-Type": "application/json"} | headers)
    response = connection.getresponse()
    return response.status, response.read()


def test_it_gives_out_no_other_file(server):
    assert server.server_address[0] == "127.0.0.1"
    for path in (
        "/manifest.json",
        "/../manifest.json",
        "/%2e%2e/server.py",
        "/api/records/../../x",
        "/api/records/none/media",
    ):
        assert request(server, "GET", path)[0] == 404


def test_it_takes_no_write_from_another_origin(server, own_copy):
    body = {"record_id": next(server.dataset.records()).id, "verdict": "rejected"}
    for headers in ({"Origin": "http://elsewhere.example"}, {"Origin": "null"}, {"Host": "elsewhere.example"}):
        assert request(server, "POST", "/api/decisions", body, **headers)[0] == 403
    assert request(server, "POST", "/api/decisions", body, **{"Content-Type": "text/plain"})[0] == 400
    assert not (own_copy / "reviews.jsonl").exists()
    assert request(server, "POST", "/api/decisions", body, Origin=server.url)[0] == 200


def test_decisions_reach_the_shards_and_the_card(server, own_copy):
    kept, dropped, edited = without_twins(server.dataset)[:3]
    request(server, "POST", "/api/decisions", {"record_id": kept.id, "verdict": "accepted"})
    request(server, "POST", "/api/decisions", {"record_id": dropped.id, "verdict": "rejected"})
    request(server, "POST", "/api/decisions", {"record_id": edited.id, "verdict": "edited", "response": "Better."})
    rebuilt = Dataset(synthetic_dataset(own_copy, 41))
    records = {record.id: record for record in rebuilt.records()}
    assert records[kept.id].review.verdict == "accepted" and dropped.id not in records
    assert (records[edited.id].response, records[edited.id].review.original_response) == ("Better.", edited.response)
    assert records[edited.id].provenance == edited.provenance
    assert "accepted 1, edited 1 and rejected 1" in (own_copy / "README.md").read_text()


def test_half_a_line_from_a_crash_loses_nothing_else(tmp_path):
    Ledger(tmp_path).decide(record_id="a", source_id="s", verdict="accepted")
    with (tmp_path / "reviews.jsonl").open("a") as file:
        file.write('{"record_id": "b", "sou')
    Ledger(tmp_path).decide(record_id="c", source_id="s", verdict="rejected")
    assert list(Ledger(tmp_path).decisions) == ["a", "c"]


def test_reviewing_in_a_browser(tmp_path):
    synthetic_dataset(tmp_path, 6, lines=[MARKUP, "Nothing more to add."])
    with serving(tmp_path) as server, browsing(server.url) as page:
        page.select("[name=task]", "change")
        page.find("#about", "change")
        assert "<img src=x" in page.find("#timeline").text and not page.evaluate("document.querySelector('img[src=x]')")
        page.wait_for(lambda: len(page.all("#frames img")) == 8)

        page.find("#evidence button", "face").click()
        page.find("#box")
        page.wait_for(lambda: page.evaluate("document.querySelector('video').readyState") > 1)
        assert 4.5 < page.evaluate("document.querySelector('video').currentTime") < 5.7
        assert page.evaluate("document.querySelector('video').mozHasAudio")

        # One lane holds both of a person's stretches in view, and the mark follows them into their close-up.
        lanes = [lane for lane in page.all(".lane") if lane.find_element(By.TAG_NAME, "span").text.endswith("in view")]
        assert len(lanes) == 2 and not page.all(".lane > span", "person 1")
        _, close_up = lanes[1].find_elements(By.TAG_NAME, "button")
        close_up.click()
        page.wait_for(lambda: page.evaluate("document.querySelector('#box').style.left") == "35%")
        page.find("#box")

        page.press("arue")
        page.find("textarea[name=response]").clear()
        page.find("textarea[name=response]").send_keys("A rare edit.", Keys.CONTROL, Keys.ENTER)
        assert page.find("#response", "A rare edit.").text == "A rare edit."
        assert [decision.verdict for decision in Ledger(tmp_path).decisions.values()] == ["accepted", "edited"]

        page.find("[name=search]").send_keys("no such words")
        page.find("#position", "No record matches.")
        page.find("[name=sample]").click()
        page.press("aaar")
        page.find("#estimate", "75% true (95% interval 30% to 95%), from 4 drawn at random")

        page.resize(390, 800)
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
