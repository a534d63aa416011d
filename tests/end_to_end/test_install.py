"""Installing with pip, and using the result outside the checkout."""

import shutil
import sys
from pathlib import Path

import pytest
import tomllib
from generated import read_rows, save
from isolated import environment_with, run

CHECKOUT = Path(__file__).parents[2]
PROJECT = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())
PIP = ["-m", "pip", "--disable-pip-version-check"]
OFFLINE = ["--no-index", "--no-deps", "--no-build-isolation"]


def wheel(folder):
    run(sys.executable, *PIP, "wheel", *OFFLINE, "--wheel-dir", folder, CHECKOUT, cwd=folder)
    [file] = folder.glob("*.whl")
    return file


def git_url(folder):
    """Of a new repository, so that what is not yet committed is tested too."""
    for name in run("git", "ls-files", "-z", "-co", "--exclude-standard", cwd=CHECKOUT).split("\0"):
        if (CHECKOUT / name).is_file():
            (folder / "repository" / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / name, folder / "repository" / name)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "core.compression=0"]
    for step in ("init", "add .", "commit --no-gpg-sign -m test"):
        run(*git, *step.split(), cwd=folder / "repository")
    return f"git+{(folder / 'repository').as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_an_installed_cupdisc_works_from_any_folder(tmp_path, small_retina, source):
    if source is git_url and not (CHECKOUT / ".git").exists():
        pytest.skip("this is no git checkout")
    needs = [*PROJECT["project"]["dependencies"], *PROJECT["build-system"]["requires"], "pip"]
    python = environment_with(tmp_path / "venv", needs)
    run(python, *PIP, "install", *OFFLINE, source(tmp_path), cwd=tmp_path)
    shutil.rmtree(tmp_path / "repository", ignore_errors=True)

    home, cupdisc = tmp_path / "a user's földer", python.with_name("cupdisc")
    save(small_retina, home / "photos/eye.png")
    assert "1 ok" in run(cupdisc, "segment", "photos", "-o", "out", "--model", "svae_cup_seg", cwd=home)
    assert (home / "out/report.html").stat().st_size
    assert Path(run(cupdisc, "where", "label_app", cwd=home).strip(), "main.py").is_file()
    bundle = Path(run(cupdisc, "where", "svae_cup_seg", cwd=home).strip())
    assert bundle.is_relative_to(tmp_path / "venv")
    if source is wheel:  # pip makes the same wheel from the repository
        options = ["--config_file", bundle / "configs/inference.json", "--bundle_root", bundle]
        run(
            python,
            "-m",
            "monai.bundle",
            "run",
            *options,
            "--dataset_dir",
            "photos",
            "--output_dir",
            "b",
            cwd=home,
        )
        [ours], [theirs] = (read_rows(home / name / "measurements.csv") for name in ("out", "b"))
        assert float(ours["vcdr"]) == pytest.approx(float(theirs["vcdr"]), abs=0.011)
