"""A table past a limit is refused before it is held in memory."""

import tracemalloc
import zipfile

import pytest
from helpers import clinic_table

from clincompare.report.screening import limits
from clincompare.report.screening.first_table import file_for_report, study_for_report


def read(file, **options):
    return study_for_report(file_for_report(file, "dx", **options), "dx", "ill", **options)


def table_file(folder, n_rows, n_columns):
    header = "dx," + ",".join(f"x{number}" for number in range(n_columns))
    rows = [f"{label}," + ",".join(["12.5"] * n_columns) for label in ("ill", "well")]
    (folder / "t.csv").write_text("\n".join([header, *rows * (n_rows // 2)]))
    return folder / "t.csv"


@pytest.mark.parametrize(
    "n_rows, n_columns, told", [(60_000, 50, "20,001 rows"), (3000, 3000, "5,000,000 cells")]
)
def test_a_refusal_takes_little_more_memory_than_the_file(n_rows, n_columns, told, tmp_path):
    file = table_file(tmp_path, n_rows, n_columns)
    tracemalloc.start()
    try:
        with pytest.raises(ValueError, match=told):
            read(file)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 5 * file.stat().st_size  # As cells, it would take over 12 times its size.


def test_too_many_columns_are_refused_without_advice_to_choose_by_the_outcome(tmp_path):
    with pytest.raises(ValueError, match="20,001 predictors.* does not look at the outcome"):
        read(table_file(tmp_path, 20, 20_001))


def test_only_what_is_used_counts(tmp_path, monkeypatch):
    wide = table_file(tmp_path, 40, 600)
    assert read(wide, use=["x1", "x2"]).X.shape == (40, 2)
    table = clinic_table(90)
    table.loc[60:, "dx"] = None
    table.to_csv(tmp_path / "t.csv", index=False)
    monkeypatch.setattr(limits, "MAX_ROWS", 60)
    assert len(read(tmp_path / "t.csv").y) == 60
    monkeypatch.setattr(limits, "MAX_ROWS", 59)
    with pytest.raises(ValueError, match="at least 60 rows"):
        read(tmp_path / "t.csv")


def test_the_first_releases_reader_keeps_its_limit(tmp_path):
    from clincompare.own_data.screening import read_for_report

    wide = table_file(tmp_path, 40, 600)
    assert read_for_report(wide, "dx", "ill", use=["x1"], patient="").X.shape == (40, 1)
    with pytest.raises(ValueError, match="600 predictors.* suit 500"):
        read_for_report(wide, "dx", "ill")


@pytest.mark.parametrize(
    "n_rows, n_columns, told", [(20_200, 1, "rows"), (60, 40_100, "predictors")]
)
def test_a_large_sheet_is_refused_from_its_xml(n_rows, n_columns, told, tmp_path, monkeypatch):
    row = "<row>" + "<c><v>1</v></c>" * n_columns + "</row>"
    book = tmp_path / "t.xlsx"
    with zipfile.ZipFile(book, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", row * n_rows)
    monkeypatch.setattr(limits, "MAX_MEGABYTES", 1)
    with pytest.raises(ValueError, match=f"at least .* {told}"):
        limits.check_file(book, sheet_chosen=False, columns_chosen=False)
    limits.check_file(book, sheet_chosen=True, columns_chosen=False)
