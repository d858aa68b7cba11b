import http.client
import json

import pytest
from msgspec.structs import replace

from gift import Dataset
from gift.review.ledger import Ledger
from gift.review.routes import Routes
from gift.review.standing import Standing
from gift.transforms.decisions.edited_answer import with_response
from tests.browser import serving
from tests.front_door.small_corpus import without_twins
from tests.synthetic.datasets import synthetic_dataset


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


class Reviewer:
    def __init__(self, folder, name="tester"):
        self.routes = Routes(folder, name)
        self.sample = [row["id"] for row in self.routes.get("/api/records", {"sample": "on"})["records"]]

    def decide(self, record_id, verdict, **fields):
        return self.routes.post(
            "/api/decisions", json.dumps({"record_id": record_id, "verdict": verdict} | fields).encode()
        )


def test_the_estimate_counts_earlier_decisions_when_the_sample_reaches_them(own_copy):
    reviewer = Reviewer(own_copy)
    searched = reviewer.sample[0:10:2] + reviewer.sample[30:]
    for name in searched:
        assert reviewer.decide(name, "rejected")["estimate"].count == 0
    for name in (name for name in reviewer.sample[:13] if name not in searched):
        estimate = reviewer.decide(name, "accepted", sampled=True)["estimate"]
    assert (estimate.count, round(estimate.value, 2)) == (13, 0.62) and estimate.low < 0.4 and estimate.high > 0.8
    assert reviewer.decide(reviewer.sample[20], "accepted", sampled=True)["estimate"] == estimate


def test_an_edit_that_changes_nothing_is_no_decision(own_copy):
    reviewer, record = Reviewer(own_copy), next(Dataset(own_copy).records())
    reviewer.decide(record.id, "edited", instruction=record.instruction, response=f"{record.response}\r\n")
    assert not Ledger(own_copy).decisions


def test_each_reviewers_decisions_are_kept_and_their_agreement_is_reported(own_copy):
    first, second = Reviewer(own_copy), Reviewer(own_copy, "<second>")
    records = without_twins(Dataset(own_copy))[:4]
    for record, verdict in zip(records, ["accepted", "accepted", "rejected", "rejected"], strict=True):
        first.decide(record.id, verdict)
    assert second.routes.get(f"/api/records/{records[2].id}", {})["others"] == [{"by": "tester", "verdict": None}]
    for record, verdict in zip(records, ["accepted", "accepted", "accepted", "rejected"], strict=True):
        (agreement,) = second.decide(record.id, verdict)["agreements"]
    assert (agreement.share.value, agreement.share.count, agreement.kappa) == (0.75, 4, 0.5)
    assert [row["id"] for row in first.routes.get("/api/records", {"status": "disputed"})["records"]] == [records[2].id]
    rebuilt = Dataset(synthetic_dataset(own_copy, 40))
    assert {own.id for own in rebuilt.rejected() if own.reason == "review"} == {records[2].id, records[3].id}
    assert (
        "&lt;second&gt; and tester" in (own_copy / "report/index.html").read_text() and not Standing(rebuilt).unplaced
    )


@pytest.mark.parametrize(
    ("kind", "response", "answer", "label"),
    [
        ("traits", "They look neutral, not happy.", "neutral", "neutral"),
        ("traits", "They don't look happy but sad. Next comes angry.", "sad", "sad"),
        ("traits", "They look happy, beyond doubt.", "happy", "happy"),
        ("traits", "They are not happy.", None, None),
        ("joint", "They look neutral, not happy. It lasts.", "They look neutral, not happy.", "neutral"),
        ("joint", "They look happy. It is brief.", "They look happy.", "happy"),
    ],
)
def test_the_answer_and_the_label_follow_an_edit(synthetic, kind, response, answer, label):
    short = "happy" if kind == "traits" else "They look happy."
    record = replace(without_twins(Dataset(synthetic))[0], kind=kind, answer=short, label="happy")
    edited = with_response(record, response)
    assert (edited.answer, edited.label) == (answer, label)
