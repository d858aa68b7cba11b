"""Beam's Flink job server, fetched with Maven at the version of the Python SDK."""

import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

from apache_beam import __version__ as BEAM

from gift.runtime.errors import SetupError
from gift.runtime.user_cache import cached_folder

_MAIN = "org.apache.beam.runners.flink.FlinkJobServerDriver"
_POM = """<project><modelVersion>4.0.0</modelVersion><groupId>gift</groupId><artifactId>job-server</artifactId>
<version>1</version><dependencies><dependency><groupId>org.apache.beam</groupId>
<artifactId>beam-runners-flink-{flink}</artifactId><version>{beam}</version></dependency></dependencies></project>"""


def job_server_jar(flink: str) -> Path:
    """The published all-in-one jar; where a mirror lacks it, a jar that points to the runner's ordinary artifacts."""

    def fill(folder: Path) -> None:
        if not shutil.which("mvn"):
            raise SetupError("The Flink runner needs Maven (`mvn`) to fetch its job server, or --flink_job_server_jar.")
        print(f"Fetching the job server for Beam {BEAM} and Flink {flink}", file=sys.stderr)
        whole = f"org.apache.beam:beam-runners-flink-{flink}-job-server:{BEAM}"
        if _maven(folder, "dependency:copy", f"-Dartifact={whole}", "-DoutputDirectory=.") is None:
            next(folder.glob("*.jar")).rename(folder / "job-server.jar")
            return
        (folder / "pom.xml").write_text(_POM.format(flink=flink, beam=BEAM))
        if problem := _maven(folder, "dependency:copy-dependencies", "-DoutputDirectory=lib"):
            raise SetupError(f"Maven could fetch neither {whole} nor the runner's own artifacts: {problem}")
        libraries = "".join(f"\n  lib/{jar.name}" for jar in sorted((folder / "lib").glob("*.jar")))
        lines = [part for line in f"Class-Path: {libraries}".split("\n") for part in _folded(line)]
        with zipfile.ZipFile(folder / "job-server.jar", "w") as jar:
            jar.writestr(
                "META-INF/MANIFEST.MF", "\n".join(["Manifest-Version: 1.0", f"Main-Class: {_MAIN}", *lines, ""])
            )

    return cached_folder(f"flink/{flink}-{BEAM}", fill) / "job-server.jar"


def _folded(line: str) -> list[str]:
    """A manifest's lines hold 72 bytes, and go on after a space."""
    return [line[:70], *(f" {line[at : at + 69]}" for at in range(70, len(line), 69))]


def _maven(folder: Path, *arguments: str) -> str | None:
    done = subprocess.run(["mvn", "-q", "-B", *arguments], cwd=folder, capture_output=True, text=True)
    return (done.stdout + done.stderr).strip()[:400] if done.returncode else None
