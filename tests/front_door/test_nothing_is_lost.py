"""Ordinary use, and ordinary mistakes, must not cost a user's files, dataset or decisions."""

import json
import shutil
import signal
import subprocess

import pytest

from gift import Dataset, GiftError, forget
from gift.integrity import find_faults
from gift.transforms.engine import model_cache
from tests.front_door.small_corpus import QUESTIONS, asked, build_in, decide, make_corpus, snapshot, write_questions
from tests.making import GIFT, gift, pattern
from tests.servers import wait_until

pytestmark = pytest.mark.models


@pytest.fixture(scope="module")
def models_stay_loaded():
    """Loading them would be most of each build's time."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(model_cache, "release", lambda: None)
        yield
    model_cache.release()


@pytest.fixture(scope="module")
def original(tmp_path_factory, models_stay_loaded):
    folder = tmp_path_factory.mktemp("small") / "corpus"
    folder.mkdir()
    make_corpus(folder)
    build_in(folder)
    assert len(asked(folder / "out")) == len(QUESTIONS)
    return folder, shutil.copytree(folder, folder.with_name("as-built"))


@pytest.fixture
def corpus(original):
    """As it was first built, and at the same path."""
    folder, as_built = original
    shutil.rmtree(folder)
    return shutil.copytree(as_built, folder)


def computed(summary):
    return {stage: counts["computed"] for stage, counts in summary.stages.items() if counts.get("computed")}


def test_a_build_deletes_no_file_of_a_users(corpus):
    names = ["records/mine.parquet", "records/joint/train-mine.parquet", "clips/notes.txt", "report/mine.html"]
    names += [f"work/{folder}/x" for folder in ("runs", "spent", "staged", "batches", "leases", "seen", "sources")]
    for name in names:
        (corpus / "out" / name).parent.mkdir(exist_ok=True)
        (corpus / "out" / name).write_text("Mine.")
    write_questions(corpus, QUESTIONS[:3])
    build_in(corpus)
    forget(corpus / "out", "b.mp4")
    assert [name for name in names if not (corpus / "out" / name).exists()] == []
    assert all("gift did not write it" in fault for fault in find_faults(Dataset(corpus / "out")))


@pytest.mark.parametrize("is_built", [False, True])
@pytest.mark.parametrize(
    "name", ["report/index.html", "failures.jsonl", "manifest.json", "work/plan.json", "work/summary", "work/report"]
)
def test_a_users_file_under_one_of_gifts_names_is_refused(corpus, name, is_built):
    if not is_built:
        shutil.rmtree(corpus / "out")
    (path := corpus / "out" / name).parent.mkdir(parents=True, exist_ok=True)
    path.write_text('{"source": "mine"}\n')
    with pytest.raises(GiftError, match=f"{name}, which gift did not write"):
        build_in(corpus)
    assert path.read_text() == '{"source": "mine"}\n'


def test_a_rebuild_without_most_sources_stops_and_names_them(corpus):
    before = snapshot(corpus / "out")
    (corpus / "other").mkdir()
    pattern(corpus / "other/a.mp4", 1, tone=900)
    with pytest.raises(GiftError, match=r"3 of the 3 sources are missing .*videos/a.mp4, .*--drop-missing"):
        build_in(corpus, "other")
    (corpus / "videos").rename(corpus / "unmounted")
    result = gift("shard", "--out", corpus / "out")
    assert result.exit_code == 1 and "videos/c.mp4" in result.output
    assert snapshot(corpus / "out") == before


def test_sources_that_are_there_but_unusable_count_as_missing_until_a_flag_drops_them(corpus):
    before = snapshot(corpus / "out")
    for name in "ab":
        (corpus / f"videos/{name}.mp4").write_bytes(b"")
    with pytest.raises(GiftError, match="2 of the 3 sources"):
        build_in(corpus)
    assert snapshot(corpus / "out") == before
    assert gift("shard", "--out", corpus / "out", "--drop-missing").exit_code == 0
    assert list(asked(corpus / "out")) == ["What has run out?"]


def test_moved_sources_are_not_missing(corpus):
    (corpus / "videos").rename(corpus / "moved")
    summary = build_in(corpus, "moved")
    assert not summary.dropped and set(computed(summary)) == {"ingest", "shard"}


def test_a_removed_source_is_named_in_the_summary_and_can_still_be_forgotten(corpus):
    source_id = asked(corpus / "out")["What has run out?"].clip_id.partition("-")[0]
    (corpus / "videos/c.mp4").unlink()
    write_questions(corpus, QUESTIONS[:3])
    assert "dropped   1 that the dataset had" in (said := gift("shard", "--out", corpus / "out").output)
    assert "videos/c.mp4" in said
    assert forget(corpus / "out", "c.mp4") == source_id
    files = [path for path in (corpus / "out/work").rglob("*") if path.is_file()]
    assert [path for path in files if source_id in str(path) or source_id.encode() in path.read_bytes()] == []


def test_a_build_that_keeps_no_record_fails_with_the_commonest_reason(corpus):
    before = snapshot(corpus / "out")
    write_questions(corpus, [[name, "Why is that so?", "", "", ""] for name in "abc"])
    result = gift("shard", "--out", corpus / "out", "--set", "questions.made=false")
    assert result.exit_code == 1 and "commonest reason is `unanswered`, for 3 of 3" in result.output
    assert snapshot(corpus / "out") == before


def test_files_that_a_power_cut_damaged_are_recomputed_in_one_run(corpus):
    before = Dataset(corpus / "out").manifest.checksum
    for stage in ("frames", "transcribe", "words", "questions", "generate", "subtitles"):
        next(corpus.glob(f"out/work/sources/*/*/{stage}-*")).write_bytes(b"")
    for name in ("work/plan.json", "work/summary", "work/report", "manifest.json", "README.md"):
        (corpus / "out" / name).write_bytes(b"")
    for path in corpus.glob("out/work/sources/*/*/verify-*"):
        path.write_bytes(path.read_bytes()[:-20] + bytes(20))
    build_in(corpus)
    assert Dataset(corpus / "out").manifest.checksum == before


def test_a_short_question_decodes_only_its_span_and_gives_what_a_cold_build_does(corpus):
    write_questions(corpus, [*QUESTIONS, ["a", "What flickers?", "The bars.", 1, 1.5]])
    work = computed(build_in(corpus))
    warm = Dataset(corpus / "out").manifest.checksum
    assert "decode" not in work and (work["decode spans"], work["embed"]) == (1, 1)
    shutil.rmtree(corpus / "out")
    build_in(corpus)
    assert Dataset(corpus / "out").manifest.checksum == warm


def review(out):
    records = asked(out)
    decide(out, records["When do thay leave?"], "rejected")
    decide(out, records["What is on the screen?"], "accepted")
    decide(out, records["Why are they cross?"], "edited", instruction="Why are they cross?", response="Nobody said.")


@pytest.mark.parametrize("change", ["typo", "start", "frame size"])
def test_decisions_follow_their_records(corpus, change):
    review(corpus / "out")
    rows = [list(row) for row in QUESTIONS]
    if change == "typo":
        rows[0][1], rows[1][1], rows[2][1] = "When do they leave?", "What's on the screen?", "Why are they so cross?"
    elif change == "start":
        rows = [[*row[:3], 0.3, 2.5] for row in rows]
    write_questions(corpus, rows)
    summary = build_in(corpus, settings={"decode.frame_size": 96} if change == "frame size" else None)
    records = asked(corpus / "out")
    assert set(records) == {row[1] for row in rows[1:]}
    assert records[rows[1][1]].review.verdict == "accepted" and records[rows[2][1]].response == "Nobody said."
    assert summary.decisions == {"applied": 3, "followed": 0 if change == "frame size" else 3, "unplaced": 0}


def test_a_decision_without_a_record_is_counted_kept_and_used_again(corpus):
    review(corpus / "out")
    write_questions(corpus, [["a", "Who stays behind?", "Nobody.", 0.2, 2.5], *QUESTIONS[1:]])
    assert "1 with no record now" in gift("shard", "--out", corpus / "out").output
    assert asked(corpus / "out")["Who stays behind?"].review is None
    assert "When do thay leave?" in (corpus / "out/report/index.html").read_text()
    write_questions(corpus, QUESTIONS)
    assert build_in(corpus).decisions["unplaced"] == 0 and "When do thay leave?" not in asked(corpus / "out")


def test_a_lost_log_is_noticed(corpus):
    review(corpus / "out")
    build_in(corpus)
    (corpus / "out/reviews.jsonl").unlink()
    assert "3 reviewed records are as generated again" in "".join(build_in(corpus).notices)


@pytest.mark.parametrize("gone", ["videos", "out/work"])
def test_decisions_are_applied_without_the_videos_or_the_work_folder(corpus, gone):
    review(corpus / "out")
    shutil.rmtree(corpus / gone)
    result = gift("shard", "--out", corpus / "out")
    assert result.exit_code == 0 and "Only the review decisions were applied" in result.output
    records = asked(corpus / "out")
    assert "When do thay leave?" not in records and records["Why are they cross?"].response == "Nobody said."
    assert not list(find_faults(Dataset(corpus / "out")))


def test_an_edited_perceiver_runs_again(corpus):
    def labels_with(label):
        (corpus / "own.py").write_text(
            "import gift\n"
            "class Own(gift.Perceiver):\n"
            "    name = 'own'\n"
            "    def __init__(self):\n"
            "        super().__init__({'level': 1})\n"
            "    def perceive(self, clip, models):\n"
            f"        yield gift.Evidence(0, 1, modality='scene', cue='own', label={label!r}, origin='own@1')\n"
        )
        build_in(corpus, settings={"perceive.extra": f"{corpus}/own.py:Own"})
        return {item.label for clip in Dataset(corpus / "out").clips() for item in clip.evidence if item.cue == "own"}

    assert (labels_with("one"), labels_with("two")) == ({"one"}, {"two"})
    (corpus / "own.py").write_text((corpus / "own.py").read_text().replace("'scene'", "'faces'"))
    with pytest.raises(GiftError, match=r"The perceiver own gave evidence that is not valid.*faces.*modality"):
        build_in(corpus, settings={"perceive.extra": f"{corpus}/own.py:Own"})


def test_ctrl_c_costs_one_line(tmp_path):
    (tmp_path / "in").mkdir()
    for tone in range(200, 800, 100):
        pattern(tmp_path / f"in/{tone}.mp4", 20, tone)
    command = [*GIFT, "build", tmp_path / "in", "--out", tmp_path / "out"]
    # A shell leaves SIGINT ignored in what it starts in the background, as it may have started these tests.
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as run:
        wait_until(lambda: any(tmp_path.glob("out/work/sources/*/*/decode-*")))
        run.send_signal(signal.SIGINT)
        try:
            errors = run.communicate(timeout=120)[1]
        finally:
            run.kill()
    # Progress, and LiteRT's own greeting, come or not according to how far the build has got.
    said = [line for line in errors.splitlines() if line.strip() and "gone," not in line and "XNNPACK" not in line]
    assert run.returncode == 130 and said == ["Stopped. Finished work is kept: run the same command to go on."]
    assert json.loads((tmp_path / "out/work/plan.json").read_text()) and not list(tmp_path.glob("out/work/leases/*"))
