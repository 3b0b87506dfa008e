"""This copy of the package: its version, and its files, in a wheel or beside `src`."""

from pathlib import Path

VERSION = "0.2.0"  # Not from the metadata, which the students' folder does not have.
PACKAGE = Path(__file__).resolve().parent
ROOT = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parents[1]
DATA = ROOT / "data"
DOCS = ROOT / "docs"
REPORTS = ROOT / "reports"
NOTEBOOKS = ROOT / "notebooks"
