import doctest
import os
import re
import subprocess
import sys
import venv

from conftest import ROOT


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.MULTILINE | re.DOTALL)


def run(*command, folder):
    done = subprocess.run(command, cwd=folder, check=False, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_a_wheel_runs_the_readmes_example_in_a_fresh_environment(tmp_path):
    wheel = os.environ.get("THEORYCRAFT_WHEEL")
    if not wheel:
        run(sys.executable, "-m", "maturin", "build", "-i", sys.executable, "--out", tmp_path, folder=ROOT / "python")
        (wheel,) = tmp_path.glob("theorycraft_engine-*-abi3-*.whl")
    venv.create(tmp_path / "fresh")
    python = tmp_path / "fresh/bin/python"
    run(
        sys.executable,
        "-m",
        "pip",
        "--python",
        python,
        "install",
        "--no-index",
        os.path.abspath(wheel),
        folder=tmp_path,
    )
    assert "5/18" in run(python, "-I", "-c", blocks("README.md", "python")[0], folder=tmp_path)
    (package,) = tmp_path.glob("fresh/lib/*/site-packages/theorycraft")
    assert (package / "py.typed").exists() and (package / "_native.pyi").exists()


def test_the_pages_sessions_show_what_python_does(tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    sessions = doctest.DocTestParser().get_doctest("\n".join(blocks("docs/python.md", "pycon")), {}, "page", None, 0)
    failed, tried = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE).run(sessions)
    assert tried > 0 and failed == 0


def test_the_pages_scripts_run(tmp_path):
    scripts = blocks("docs/python.md", "python")
    for script in scripts:
        (tmp_path / "script.py").write_text(script)
        assert run(sys.executable, "script.py", folder=tmp_path)
    assert scripts
