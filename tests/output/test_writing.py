"""Writing a file loses nothing, and changes nothing else."""

import datetime
import os
import stat
from pathlib import Path

import openpyxl
import pandas
import pytest

import causalnlp
from causalnlp import UserError
from causalnlp.output import xlsx
from causalnlp.output.files import atomically
from causalnlp.output.writers import write_rows
from tests import tiny
from tests.data.test_formats import workbook

ROW = {"text": "Cold tea", "aspect": "tea"}


@pytest.fixture(scope="module")
def model(finished):
    return finished.load()


def test_two_writers_at_once_leave_one_whole_result():
    path = Path("out.jsonl")
    with atomically(path) as first, first.open("w") as slow:
        slow.write("first, ")
        slow.flush()
        write_rows(path, [{"second": "and much longer than the first"}])
        assert tiny.read_rows(path) == [{"second": "and much longer than the first"}]
        slow.write("whole")
    assert (path.read_text(), list(Path().iterdir())) == ("first, whole", [path])


def test_a_private_file_stays_private_and_a_link_stays_a_link():
    target, link = Path("kept/target.csv"), Path("link.csv")
    write_rows(target, [{"a": "old"}])
    Path("usual").touch()
    assert target.stat().st_mode == Path("usual").stat().st_mode
    target.chmod(0o600)
    link.symlink_to(target)
    with atomically(link) as partial:
        assert stat.S_IMODE(partial.stat().st_mode) == 0o600
        partial.write_text("new")
    assert (link.is_symlink(), target.read_text()) == (True, "new")
    assert stat.S_IMODE(target.stat().st_mode) == 0o600


def test_only_an_ordinary_file_is_replaced():
    os.mkfifo("pipe.csv")
    Path("loop.csv").symlink_to("loop.csv")
    for name in ("pipe.csv", "loop.csv"):
        with pytest.raises(UserError, match=f"cannot write {name}"):
            write_rows(Path(name), [ROW])
    assert Path("pipe.csv").is_fifo()


def test_a_runs_own_files_are_not_overwritten(cli, finished, model):
    own = finished.folder / "predictions.jsonl"
    before = own.read_bytes()
    Path("link.jsonl").symlink_to(own)
    for out in (own, "link.jsonl"):
        with pytest.raises(UserError, match="a run's own file"):
            model.write([ROW], out=out)
        with pytest.raises(UserError, match="a run's own file"):
            causalnlp.perturb([ROW | {"label": "a"}], out=out)
    for command in (
        ["predict", "no-model", "--text", "a", "--aspect", "a", "--out", own],
        ["compare", finished.folder, "--table", finished.folder / "metrics.json"],
        ["report", finished.folder, "--out", finished.folder / "model/model.json"],
    ):
        assert "a run's own file" in cli(*command).err
    assert own.read_bytes() == before
    model.write([ROW], out="predictions.jsonl")


def test_a_date_stays_a_date(model):
    day, moment = datetime.datetime(2024, 5, 1), datetime.datetime(2024, 5, 1, 9, 30)
    source = workbook(
        A=[[*ROW, "day", "moment", "hour"], [*ROW.values(), day, moment, moment.time()]]
    )
    for suffix in ("xlsx", "parquet", "csv"):
        model.write(source, out=f"b.{suffix}")
    cells = openpyxl.load_workbook("b.xlsx").active[2][2:5]
    assert [cell.value for cell in cells] == [day, moment, moment.time()]
    assert pandas.read_parquet("b.parquet")["moment"][0] == moment
    assert "2024-05-01 09:30:00" in Path("b.csv").read_text()


def test_dates_of_pandas_and_those_that_excel_lacks():
    values = [pandas.Timestamp("2024-05-01 09:30", tz=zone) for zone in (None, "UTC")]
    write_rows(Path("a.xlsx"), [dict(enumerate([*values, pandas.NaT, datetime.date(1850, 1, 2)]))])
    assert [cell.value for cell in openpyxl.load_workbook("a.xlsx").active[2]] == [
        datetime.datetime(2024, 5, 1, 9, 30),
        "2024-05-01 09:30:00+00:00",
        None,
        "1850-01-02",
    ]


@pytest.mark.parametrize(
    ("last", "limit"),
    [
        ([ROW] * 2, "301 rows"),
        ([ROW | dict.fromkeys(map(str, range(16_380)))], "16,384 columns"),
        ([ROW | {"note": "a" * 32_768}], "32,767 characters"),
    ],
    ids=["rows", "columns", "characters"],
)
def test_the_limits_of_xlsx_are_found_before_any_prediction(model, monkeypatch, last, limit):
    monkeypatch.setattr(xlsx, "ROWS", 301)
    monkeypatch.setattr(model, "logits", lambda *_: pytest.fail("predicted"))
    with pytest.raises(UserError, match=f"holds at most {limit}"):
        model.write(iter([ROW] * 299 + last), out="a.xlsx")
    assert not list(Path().iterdir())
