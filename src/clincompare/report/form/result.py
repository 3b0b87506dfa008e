"""A finished report on the page: to read, to download, and to give new patients their risks."""

import base64
import io
import zipfile
from html import escape
from pathlib import Path
from typing import Any

import ipywidgets as widgets

from ...compendium import manifest
from ...compendium.scratch import Scratch
from .checking import without_flags
from .command import Run
from .fields import Text, file_button, saved_upload, set_shown

DOWNLOADS = {
    "report.docx": "The report for Word",
    "report.html": "The report as a page",
    "calculator.html": "The calculator",
}


def _link(words: str, name: str, content: bytes) -> str:
    """The file is inside the link, so that the server need offer no folder."""
    address = f"data:application/octet-stream;base64,{base64.b64encode(content).decode()}"
    return f'<a download="{name}" href="{address}">{words}</a>'


def _zipped(folder: Path) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in [*manifest.read(folder)["files_sha256"], manifest.MANIFEST]:
            archive.write(folder / name, name)
    return content.getvalue()


class Result:
    """The last step of the page, which is hidden until there is a report in the `folder`."""

    def __init__(self, scratch: Scratch, folder: Path) -> None:
        self._scratch = scratch
        self._folder = folder
        self._own_model: list[str] = []
        self._links = widgets.HTML().add_class("downloads")
        self._report = widgets.HTML().add_class("report")
        self._upload = file_button("Choose new patients")
        self._upload.observe(self._predict, "value")
        self._told, self._mistake = Text("help"), Text("mistake")
        self._risks = widgets.HTML().add_class("downloads")
        ask = "Give a file of new patients, with the same predictors, to get the risk of each."
        self._new_patients = widgets.VBox(
            [Text("help", ask), self._upload, self._told, self._mistake, self._risks]
        ).add_class("new-patients")
        kept = "This page keeps nothing once it is closed, so download what you need."
        parts = [Text("step", "5. The report"), Text("help", kept), self._links]
        self.box = widgets.VBox([*parts, self._new_patients, self._report])
        set_shown(self.box, False)

    def show(self, own_model: str = "") -> None:
        """Show the report. `own_model` is the option `model` that it was made with."""
        self._own_model = [f"--model={own_model}"] if own_model else []
        links = []
        for name, words in DOWNLOADS.items():
            if (self._folder / name).exists():
                links.append(_link(words, name, (self._folder / name).read_bytes()))
        links.append(_link("Everything, zipped", "report.zip", _zipped(self._folder)))
        self._links.value = " ".join(links)
        # The report's own links lead to places in itself, and not to the form's address.
        page = (self._folder / "report.html").read_text("utf-8")
        page = page.replace("<head>", '<head><base href="about:srcdoc">', 1)
        self._report.value = (
            f'<iframe title="The report" sandbox="allow-scripts" srcdoc="{escape(page)}"></iframe>'
        )
        self._tell()
        set_shown(self._new_patients, (self._folder / "model").exists())
        set_shown(self.box, True)

    def _tell(self, *lines: str, mistake: str = "", link: str = "") -> None:
        self._told.show(*map(without_flags, lines))
        self._mistake.show(without_flags(mistake))
        self._risks.value = link

    def _predict(self, change: Any) -> None:
        if not change.new:
            return
        file = saved_upload(self._upload, self._scratch.path / "new patients")
        risks = self._scratch.path / "risks.xlsx"
        self._upload.disabled = True
        self._tell(f"Working out the risks of {file.name}…")

        def finish(run: Run) -> None:
            file.unlink()
            if run.failure:
                self._tell(mistake=run.failure)
            else:
                self._tell(*run.lines, link=_link("The risks", risks.name, risks.read_bytes()))
            self._upload.disabled = False

        arguments = ["predict", str(self._folder), str(file), "--out", risks.name]
        Run([*arguments, *self._own_model], self._scratch, lambda *_: None, finish)
