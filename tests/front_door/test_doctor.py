import json
import os
import subprocess

from tests.making import GIFT


def doctor(tmp_path, *flags, **environment):
    environment = os.environ | {"GIFT_CACHE": str(tmp_path / "cache"), "HF_HUB_OFFLINE": "1"} | environment
    done = subprocess.run([*GIFT, "doctor", "--json", *flags], capture_output=True, text=True, env=environment)
    return done.returncode, {found["subject"]: (found["state"], found["detail"]) for found in json.loads(done.stdout)}


def test_it_names_missing_models_and_fetches_nothing(tmp_path):
    code, found = doctor(tmp_path)
    assert code == 0 and found["transcribe"][0] == found["faces"][0] == found["verify"][0] == "missing"
    assert found["transcribe"][1] == "openai/whisper-small; the first build fetches it, or `gift doctor --fetch`"
    assert not [*tmp_path.glob("cache/hub/*/*"), *tmp_path.glob("cache/wheels/*/*")]


def test_it_fails_on_what_would_stop_a_build(tmp_path):
    code, found = doctor(tmp_path, "--set", "transcribe.model=/no/such/model", GIFT_FFMPEG=str(tmp_path))
    assert code == 1 and found["ffmpeg"][0] == found["transcribe"][0] == "broken"
    assert "GIFT_FFMPEG" in found["ffmpeg"][1] and "/no/such/model" in found["transcribe"][1]
