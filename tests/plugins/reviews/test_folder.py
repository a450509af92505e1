"""The folder of findings is replaced whole, and never with a loss to the user."""

import errno
import os
import shutil
from pathlib import Path

import pandas as pd
import pytest

import causalnlp
from causalnlp import UserError
from causalnlp.output.writers import write_rows

pytestmark = pytest.mark.usefixtures("by_rule")

OLD, NEW = [{"text": "good soup"}], [{"text": "bad waiter"}, {"text": "bad soups"}]
RELEASE = Path(__file__).parents[2] / "releases/cedbda1"


def content(folder):
    def read(path):  # a workbook holds the time at which it was written
        return str(pd.read_excel(path, None)) if path.suffix == ".xlsx" else path.read_bytes()

    return {path.name: read(path) for path in Path(folder).iterdir()}


@pytest.mark.parametrize("edit", [("soup:", "broth:"), ("soup:", "soup:  # mine\n ")])
def test_edited_themes_are_used_and_never_lost(cli, edit):
    write_rows(Path("r.csv"), [{"text": "good soup"}, {"text": "good soup too, bad waiter"}])
    assert cli("analyse", "r.csv").code == cli("analyse", "r.csv").code == 0
    themes = Path("findings/themes.yaml")
    themes.write_text(edited := themes.read_text().replace(*edit))
    assert "has been edited" in cli("analyse", "r.csv").err
    found = cli("analyse", "r.csv", "--themes", themes, "--json").json()
    assert found["themes"][0]["name"] == edit[1].partition(":")[0]
    assert "has been edited" in cli("analyse", "r.csv").err
    assert themes.read_text() == edited
    assert cli("analyse", "r.csv", "--overwrite").code == 0 and themes.read_text() != edited


def test_an_edit_while_the_reviews_are_read_is_kept():
    causalnlp.analyse(OLD, out="fd")

    def slowly():
        yield from NEW
        Path("fd/themes.yaml").write_text("mine: [soup]")

    with pytest.raises(UserError, match="has been edited"):
        causalnlp.analyse(slowly(), out="fd")


def test_a_releases_findings_are_replaced():
    shutil.copytree(RELEASE / "findings", "fd")
    Path("fd/findings.xlsx").write_text("mine")
    with pytest.raises(UserError, match=r"findings\.xlsx is in the way"):
        causalnlp.analyse(OLD, out="fd")
    Path("fd/findings.xlsx").unlink()
    causalnlp.analyse(OLD, out="fd")
    assert "soup: [soup]" in Path("fd/themes.yaml").read_text()


@pytest.mark.parametrize("step", range(7))  # five files, and the two renames of the swap
@pytest.mark.parametrize("fault", ["kill", "full disk"])
def test_a_fault_at_any_step_leaves_the_old_folder_and_the_retry_works(monkeypatch, step, fault):
    causalnlp.analyse(NEW, out="expected")
    causalnlp.analyse(OLD, out="here/fd")
    old, steps = content("here/fd"), iter(range(99))

    def failing(move):
        def moved(source, target):
            if next(steps) == step:
                if fault == "kill":  # which leaves the disk as it is at this moment
                    shutil.copytree("here", "killed")
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            return move(source, target)

        return moved

    with monkeypatch.context() as patch:
        for name in ("rename", "replace"):
            patch.setattr(Path, name, failing(getattr(Path, name)))
        with pytest.raises(UserError, match=r"cannot write here.fd \(No space left on device\)"):
            causalnlp.analyse(NEW, out="here/fd")
    assert [path.name for path in Path("here").iterdir()] == ["fd"]
    folder = Path("killed/fd" if fault == "kill" else "here/fd")
    assert content(folder if folder.exists() else "killed/.fd.replaced") == old
    causalnlp.analyse(NEW, out=folder)
    assert content(folder) == content("expected")


def test_the_users_files_beside_the_findings_stay():
    causalnlp.analyse(OLD, out="fd")
    Path("fd/notes.txt").write_text("mine")
    Path("fd/report.html").chmod(0o600)
    Path("link").symlink_to("fd")
    causalnlp.analyse(NEW, out="link")
    assert Path("fd/notes.txt").read_text() == "mine" and b"waiter" in content("fd")["report.html"]
    assert Path("fd/report.html").stat().st_mode & 0o777 == 0o600 and Path("link").is_symlink()


def test_a_folder_that_is_not_the_findings_own_is_refused():
    causalnlp.analyse(OLD, out="fd")
    shutil.copy(RELEASE / "sheet.xlsx", "fd")
    Path("documents").mkdir()
    Path("documents/letter.txt").write_text("mine")
    before = content("fd")
    for source, out, message in [
        ("fd/mentions.csv", "fd", "holds the input, mentions.csv"),
        (NEW, "fd", "holds a sheet from `suggest`, sheet.xlsx"),
        (NEW, "documents", "holds letter.txt"),
        (NEW, ".", "is the working folder"),
    ]:
        with pytest.raises(UserError, match=f"{message}.* a folder of their own"):
            causalnlp.analyse(source, out=out, overwrite=True)
    assert content("fd") == before
    Path("documents/letter.txt").rename("documents/report.html")
    with pytest.raises(UserError, match="is in the way"):
        causalnlp.analyse(NEW, out="documents")
