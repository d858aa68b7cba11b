"""The endpoint route, against the ways in which real servers fail."""

import io
import json

import pytest
from PIL import Image

from gift.learning.judge import llm_judge
from gift.runtime import chat, storage
from gift.runtime.completions import Completion, json_request
from gift.runtime.errors import SetupError
from gift.transforms.engine.store import Store
from gift.transforms.routes.endpoint import EndpointRoute, check_endpoint
from gift.transforms.routes.route import reply_name, request_for
from gift.transforms.routes.tokens import prompt_tokens
from gift.transforms.settings import EndpointSettings
from tests.chat_server import chat_server, completed
from tests.servers import KEY

REPLY = {"said": "none of them"}
CUT_OFF = completed("", finish_reason="length")


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("GIFT_API_KEY", KEY)
    with chat_server(lambda request: REPLY) as running:
        yield running


@pytest.fixture
def waits(monkeypatch):
    """Only the client's own waits are skipped."""
    waited = []
    clock = type("Clock", (), {"monotonic": chat.time.monotonic, "time": chat.time.time, "sleep": waited.append})
    monkeypatch.setattr(chat, "time", clock)
    return waited


def request(text="One?", model="m", images=(), **options):
    return request_for("5e", json_request(model, "Reply.", text, {}, "reply", images, **options or {"max_tokens": 800}))


def route(server, folder, **settings):
    return EndpointRoute(EndpointSettings(url=server.url, **settings), Store(str(folder)), "propose.max_tokens")


def test_passing_errors_are_waited_out_and_the_reply_is_paid_for_once(server, waits, tmp_path):
    gemini = [{"error": {"message": "x" * 400, "details": [{"retryDelay": "53s"}]}}]
    server.script = [(429, {"Retry-After": "90"}, {}), (429, {}, gemini), (524, {}, {}), (529, {}, {}), (200, {}, "ok")]
    first, again = (route(server, tmp_path).ask(request()) for _ in range(2))
    assert waits[:2] == [90, 53] and len(server.requests) == 6
    assert json.loads(first.completion.text) == REPLY and again.completion == first.completion
    assert (first.spent, again.spent) == (700, 0)
    assert chat.retry_after("Thu, 01 Jan 1970 00:00:00 GMT") == 0 and chat.retry_after("soon") is None


@pytest.mark.parametrize(
    ("status", "body", "fault", "lasts"),
    [
        (200, completed(""), "empty", False),
        (200, completed("Sure! Here"), "not JSON", False),
        (400, {"error": "blocked by your organization's policy"}, "policy", False),
        (400, {"error": "longer than the maximum model length"}, "maximum model length", False),
        (200, {"choices": [{"finish_reason": "content_filter: PROHIBITED_CONTENT"}]}, "blocked", True),
        (200, completed('{"said": "no', finish_reason="content_filter"), "blocked", True),
        (200, {"choices": [{"message": {"content": None, "refusal": "I cannot."}}]}, "refused: I cannot.", True),
        (200, CUT_OFF, "cut off", True),
    ],
)
def test_a_bad_reply_costs_one_request_and_is_kept_only_if_it_would_recur(server, tmp_path, status, body, fault, lasts):
    server.script = [(status, {}, body)]
    first, second = (route(server, tmp_path).ask(request()).completion for _ in range(2))
    assert fault in first.fault and second.fault == (first.fault if lasts else None)


def test_a_passing_error_that_the_release_kept_is_asked_again(server, tmp_path):
    Store(str(tmp_path)).put(reply_name("5e", request().key), ("", 0, "HTTP 400: policy"))
    assert route(server, tmp_path).ask(request()).completion == Completion(json.dumps(REPLY), 700)


def test_a_reply_that_drips_is_timed_out(server, tmp_path):
    server.script = [(200, {"Drips": 100}, completed(REPLY))]
    with pytest.raises(SetupError, match="no whole reply within 0.5 s"):
        route(server, tmp_path, timeout=0.5, attempts=1).ask(request())


def test_a_reasoning_models_parameters_are_learnt_once(server, tmp_path):
    complaints = ["Use 'max_completion_tokens' instead.", "Unsupported value: 'temperature'"]
    server.script = [(400, {}, {"error": complaint}) for complaint in complaints]
    own = route(server, tmp_path, attempts=1)
    for text in ("One?", "Two?"):
        assert own.ask(request(text, max_tokens=9, temperature=0, reasoning_effort="low")).completion.fault is None
    assert len(server.requests) == 4
    assert set(server.requests[-1]) >= {"max_completion_tokens", "reasoning_effort"}
    assert not set(server.requests[-1]) & {"max_tokens", "temperature"}


def test_replies_that_are_all_cut_off_stop_the_spending(server, tmp_path):
    server.script = [(200, {}, CUT_OFF)] * 20
    own = route(server, tmp_path)
    with pytest.raises(SetupError, match="raise propose.max_tokens"):
        for number in range(20):
            own.ask(request(f"{number}?"))
    assert len(server.requests) == 8


@pytest.mark.parametrize(("status", "advice"), [(401, "GIFT_API_KEY"), (404, "model's name"), (400, "the model m")])
def test_a_wrong_key_or_model_fails_the_check_and_the_key_is_not_shown(server, tmp_path, status, advice):
    server.script = [(status, {}, {"error": f"no, {KEY}"})]
    settings, store = EndpointSettings(url=server.url), Store(str(tmp_path))
    with pytest.raises(SetupError, match=advice) as raised:
        check_endpoint(settings, "m", store)
    assert KEY not in str(raised.value)
    for model in ("m", "m", "another"):
        check_endpoint(settings, model, store)
    assert [request["model"] for request in server.requests] == ["m", "m", "another"]


def test_a_stand_in_key_changes_no_reply_and_no_other_key_is_sent(server, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "not for this server")
    for key in ("none", ""):
        monkeypatch.setenv("GIFT_API_KEY", key)
        assert json.loads(route(server, tmp_path).ask(request(key)).completion.text) == REPLY
    assert server.keys == ["Bearer none", None]


def test_workers_share_the_token_budget_in_few_writes(server, tmp_path):
    own = route(server, tmp_path, token_budget=2000)
    own.ask(request("One?"))
    own.ask(request("Two?"))
    with pytest.raises(SetupError, match="token_budget"):
        route(server, tmp_path, token_budget=2000).ask(request("Three?"))
    assert len(server.requests) == 2
    ample = route(server, tmp_path / "ample", token_budget=1_000_000)
    for number in range(20):
        ample.ask(request(f"{number}?"))
    assert len(list(storage.walk(str(tmp_path / "ample" / "spent")))) == 1


@pytest.mark.parametrize(("model", "given", "tokens"), [("gpt-4o-mini", None, 14_167), ("m", None, 425), ("m", 9, 9)])
def test_a_frame_costs_what_its_model_charges(model, given, tokens):
    frame = io.BytesIO()
    Image.new("RGB", (640, 360)).save(frame, "JPEG")
    with_frame = prompt_tokens(request(model=model, images=[frame.getvalue()]).body, given)
    assert with_frame - prompt_tokens(request(model=model).body) == tokens


def test_the_judge_leaves_out_an_answer_that_it_was_cut_off_on(server):
    judge = llm_judge(server.url, "m")
    server.script = [(200, {}, CUT_OFF), (200, {}, completed({"same": True}))]
    assert [judge("How?", "Happy.", "Glad.") for _ in range(2)] == [None, 1.0]
