"""The form as a user meets it: served by `clincompare app`, and worked in a browser."""

import os
import re
import shlex
import socket
import subprocess
import sys
import zipfile
from typing import NamedTuple
from urllib.error import HTTPError
from urllib.request import urlopen

import docx
import pandas as pd
import psutil
import pytest
from helpers import command, eventually, followed_table, graded_table

pytestmark = pytest.mark.slow
MARKUP = "<img src=x onerror=alert(1)>$x$"
LONG = 240_000  # milliseconds, for a report
# The command itself, but a closed page's files go after a third of the usual time.
WITH_A_SHORT_WAIT = """
import runpy
from clincompare.cli import app
app.IDLE_SECONDS //= 3
runpy.run_module("clincompare", run_name="__main__")
"""


class Server(NamedTuple):
    address: str
    temporary: object
    process: subprocess.Popen


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    temporary = tmp_path_factory.mktemp("tmp")
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    line = [sys.executable, "-c", WITH_A_SHORT_WAIT, "app", "--no-browser", "--port", str(port)]
    log = tmp_path_factory.mktemp("log") / "app.log"
    with log.open("w") as file:
        process = subprocess.Popen(line, stderr=file, env=os.environ | {"TMPDIR": str(temporary)})
    address = eventually(lambda: re.search(r"http://\S+token=\w+", log.read_text()))[0]
    yield Server(address, temporary, process)
    process.terminate()
    process.wait()


@pytest.fixture
def form(server, browser):
    """The open form. It fails if the page asks any other host for anything, or runs an alert."""
    page, requested, alerts = browser.new_context().new_page(), [], []
    page.set_default_timeout(90_000)
    page.on("request", lambda request: requested.append(request))
    page.on("dialog", alerts.append)
    page.goto(server.address)
    page.wait_for_selector(".field-file")
    yield page
    page.context.close()
    own = (server.address.partition("?")[0], "data:", "blob:", "about:")
    sent = [each.url for each in requested if each.failure != "csp"]  # Those never left.
    assert [url for url in sent if not url.startswith(own)] == [] and alerts == []


def upload(page, button, file):
    with page.expect_file_chooser() as chooser:
        page.click(f"{button} .upload")
    chooser.value.set_files(file)


def pick(page, name, words):
    """The list shows each space as one that does not break."""
    option = page.locator(f".field-{name} option").filter(
        has_text=re.compile(f"^{re.escape(words)}")
    )
    page.select_option(f".field-{name} select", label=option.first.text_content())
    page.wait_for_selector(f".field-{name} button:has-text('×')")


def type_into(page, selector, text):
    page.fill(f"{selector} input", text)
    page.press(f"{selector} input", "Enter")


def with_few_fits(page):
    page.click("text=More options")
    page.click("text=The comparison")
    type_into(page, ".field-methods", "ridge_logistic")
    type_into(page, ".field-n_samples", "10")
    page.wait_for_selector(".command:has-text('--samples 10')")


def downloaded(page, words, folder):
    with page.expect_download(timeout=LONG) as download:
        page.click(f"a:has-text('{words}')", timeout=LONG)
    download.value.save_as(folder / download.value.suggested_filename)
    return folder / download.value.suggested_filename


def test_it_listens_on_this_machine_and_asks_for_its_token(server):
    listening = [each.laddr for each in psutil.Process(server.process.pid).net_connections()]
    assert {each.ip for each in listening} == {"127.0.0.1"}
    try:
        answer = urlopen(server.address.partition("?")[0])
    except HTTPError as refusal:
        answer = refusal
    assert answer.status in (401, 403, 404) or "login" in answer.url


def test_from_a_workbook_with_a_mistake_to_word_risks_and_the_same_tables(form, server, tmp_path):
    table = graded_table(150).query("dx != 'mild'").rename(columns={"noise": MARKUP})
    table = table.replace({"severe": "-ve " + MARKUP}).astype({"x": object})
    table.iloc[3, 0] = "lost"
    table.to_excel(tmp_path / "my patients.xlsx", index=False)
    upload(form, ".field-file", tmp_path / "my patients.xlsx")
    pick(form, "outcome", "dx")
    pick(form, "positive", "-ve")

    row = ".column:has(.heading p:text-is('x'))"
    form.wait_for_selector(f"{row} .mistake:has-text('lost')")
    assert "--" not in form.inner_text(f"{row} .mistake") and form.is_disabled(".run")
    type_into(form, row, "lost")
    form.wait_for_selector(f"{row}:has-text('It has 1 gap')")
    with_few_fits(form)
    type_into(form, ".field-seed", "one")
    form.wait_for_selector(".field-seed .mistake:has-text('not a whole number')")
    type_into(form, ".field-seed", "3")
    form.wait_for_selector(".command:has-text('--seed 3')")
    assert form.locator(".form img").count() == 0 and MARKUP in form.inner_text(".form")

    form.click(".run")
    word = downloaded(form, "for Word", tmp_path)
    assert "Recommended: ridge logistic" in docx.Document(word).paragraphs[2].text
    assert "Recommended" in form.frame_locator("iframe").locator(".headline").inner_text()
    assert "The risk of" in downloaded(form, "The calculator", tmp_path).read_text("utf-8")
    upload(form, ".new-patients", tmp_path / "my patients.xlsx")
    assert len(pd.read_excel(downloaded(form, "The risks", tmp_path), engine="calamine")) == 100

    everything = downloaded(form, "Everything", tmp_path)
    _, *arguments = shlex.split(form.inner_text(".command p:last-child"))
    assert list(server.temporary.rglob("my patients.xlsx"))
    form.close(run_before_unload=True)

    assert command(*arguments, cwd=tmp_path).returncode == 0
    tables = sorted((tmp_path / "report/tables").glob("*.csv"))
    with zipfile.ZipFile(everything) as archive:
        assert len(tables) > 10
        for file in tables:
            assert archive.read(f"tables/{file.name}") == file.read_bytes()
    eventually(lambda: not list(server.temporary.rglob("*.xlsx")))


def test_follow_up_with_a_run_that_is_stopped(form, tmp_path):
    followed_table().to_excel(tmp_path / "cohort.xlsx", index=False)
    upload(form, ".field-file", tmp_path / "cohort.xlsx")
    pick(form, "outcome", "status")
    pick(form, "positive", "relapse")
    form.wait_for_selector(".field-positive .mistake:has-text('Follow-up time')")
    pick(form, "time", "years")
    form.wait_for_selector(".field-time .mistake:has-text('Horizon')")
    type_into(form, ".field-horizon", "5")
    pick(form, "competing", "death")
    pick(form, "censored", "alive")

    form.click(".run")
    form.wait_for_selector(".status:has-text('fits are done')", timeout=LONG)
    form.click(".stop")
    form.wait_for_selector(".status:has-text('was stopped')")
    assert not form.is_visible("iframe") and form.input_value(".field-horizon input") == "5"

    with_few_fits(form)
    form.click(".run")
    word = downloaded(form, "for Word", tmp_path)
    assert "'relapse' by 5 years" in docx.Document(word).paragraphs[0].text
