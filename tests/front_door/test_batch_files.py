"""The file route: requests go out in OpenAI's Batch format, and replies come back as users bring them."""

import json

import pytest

from gift.building.batch_files import forget_requests, read_replies, write_requests
from gift.pipelines.plan import work_store
from gift.pipelines.settings import Settings
from gift.runtime.errors import UsageError
from gift.transforms.settings import ProposeSettings
from tests.chat_server import completed
from tests.front_door.small_corpus import asked, build_in, make_corpus, write_questions
from tests.synthetic.datasets import verified_clips
from tests.transforms.proposals import scene_of

SETTINGS = Settings(propose=ProposeSettings(route="files", model="m"))


def requests_in(out):
    path = out / "batch/requests.jsonl"
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def reply_line(request, content=None, status=200):
    response = {"status_code": status, "body": completed(content or {"records": []})}
    return json.dumps({"custom_id": request["custom_id"], "response": response, "error": None})


def run(out):
    """As a build does. Gives the counts of replies, the notices, and the requests that wait."""
    store = work_store(str(out))
    counts, notices = read_replies(str(out), store)
    list(verified_clips(5, str(out), SETTINGS, light=True))
    write_requests(str(out), store)
    return counts, notices, requests_in(out)


def test_only_requests_without_a_good_reply_are_asked_again(tmp_path):
    first, second, failing, garbled, missing = run(tmp_path)[2]
    assert (first["method"], first["url"], first["body"]["model"]) == ("POST", "/v1/chat/completions", "m")
    lines = [reply_line(second), reply_line(first), reply_line(first), reply_line(failing, status=500)]
    lines += [reply_line(garbled)[:50], reply_line({"custom_id": "somebody-elses"})]
    (tmp_path / "batch/output.jsonl").write_text("\n".join(lines))
    counts, notices, waiting = run(tmp_path)
    expected = {"read": 2, "out of order": 1, "repeated": 1, "failed": 1, "missing": 2, "unreadable": 1, "unknown": 1}
    assert counts == expected | {"tokens": 1400} and waiting == [failing, garbled, missing]
    assert "output.jsonl, line 4" in notices[0] and "output.jsonl, line 5" in notices[1]


def test_replies_saved_on_windows_are_read_once_and_then_not_needed(tmp_path):
    replies = tmp_path / "batch/Output (1).txt"
    lines = [reply_line(request) for request in run(tmp_path)[2]]
    replies.write_bytes("\r\n".join([*lines, "", ""]).encode("utf-8-sig"))
    assert run(tmp_path) == ({"read": 5, "tokens": 3500}, [], [])
    assert run(tmp_path) == ({}, [], [])
    replies.unlink()
    assert run(tmp_path) == ({}, [], [])


def test_replies_saved_over_the_requests_are_not_lost(tmp_path):
    line = reply_line(run(tmp_path)[2][0])
    (tmp_path / "batch/requests.jsonl").write_text(line)
    with pytest.raises(UsageError, match="requests.jsonl.*rename it"):
        run(tmp_path)
    assert (tmp_path / "batch/requests.jsonl").read_text() == line


def test_a_forgotten_source_leaves_the_requests(tmp_path):
    forgotten, *others = run(tmp_path)[2]
    forget_requests(str(tmp_path), work_store(str(tmp_path)), forgotten["custom_id"].partition("-")[0])
    assert requests_in(tmp_path) == others


@pytest.mark.models
def test_a_build_waits_for_its_replies_and_then_explains_a_users_question(tmp_path):
    make_corpus(tmp_path)
    write_questions(tmp_path, [["b", "Why are they cross?", "", 0.2, 2.5]])
    out, settings = tmp_path / "out", {"propose.route": "files", "propose.model": "m"}
    assert build_in(tmp_path, settings=settings).batch == {"waiting": 1}
    [request] = requests_in(out)
    line = next(event for event in scene_of(request["body"])["events"] if event["event"] == "says")
    record = {
        "given": 1,
        "topic": "attitude",
        "question": "Why are they cross?",
        "observations": [line],
        "inferences": ["The complaint is of being left out."],
        "answer": "They were kept in the dark.",
    }
    (out / "batch/output.jsonl").write_text(reply_line(request, {"records": [record]}))
    assert build_in(tmp_path, settings=settings).batch == {"read": 1, "tokens": 700, "waiting": 1}
    assert [own["record"]["answer"] for own in scene_of(requests_in(out)[0]["body"])["reread"]] == [record["answer"]]
    explained = asked(out)["Why are they cross?"]
    assert explained.answer == record["answer"] and "Nobody told me about this" in explained.steps[0].text
