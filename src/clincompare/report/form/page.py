"""The form as a whole: its steps, the check after each change, and the run."""

from pathlib import Path
from typing import Any

import ipywidgets as widgets

from ...compendium.scratch import Scratch
from ...data.reading.columns import as_list
from ..options import by_group
from ..request import CLASSES, FILE_FORMAT, FOLLOW_UP, OPTIONS, Request
from . import checking
from .checking import Lists, without_flags
from .column_rows import ColumnRows
from .command import Run, arguments_of, as_typed
from .examples import EXAMPLES
from .fields import COLUMNS, LABELS, Field, File, Text, field_for, headings_of, set_shown
from .result import Result

STYLE = Path(__file__).with_name("form.css")
LEAD = (
    "Choose a table with a row for each patient, and say what is to be predicted. You get a report "
    "on which method to use and how good it is. Your table stays on this computer."
)
ROLES = ("outcome", "patient", "time", "centre")  # A column that has one is no predictor.
READ_AGAIN_AFTER = ("file", "sheet", "encoding", "outcome")
Fault = (ValueError, OSError)


class Form:
    """The page. Show it as the last line of a cell.

    Uploads, the cache and the report are kept in one private temporary folder, which is removed
    when the kernel ends, however it ends.
    """

    def __init__(self) -> None:
        self._scratch = Scratch()
        self._out = self._scratch.path / "report"
        self._is_busy = False  # Changes that the form makes itself start no check.
        self._lists = Lists([], {})
        self._values: dict[str, Any] = {}
        self._blamed: tuple[str, Field] | None = None  # the last mistake, and where it stands
        self._is_ready = False
        self._run: Run | None = None

        self.fields: dict[str, Field] = {}
        for name, option in OPTIONS.items():
            self.fields[name] = field_for(option, self._changed, self._scratch.path)
        self._columns = ColumnRows(lambda: self._changed(self.fields["use"]))
        self._result = Result(self._scratch, self._out)
        self._example = widgets.Dropdown(options=["Or take an example…", *EXAMPLES])
        self._example.add_class("example").observe(self._take_example, "value")
        self._notes, self._status, self._failure = Text("remark"), Text("status"), Text("mistake")
        self._command = Text("command")
        self._start = widgets.Button(description="Run", button_style="primary").add_class("run")
        self._start.on_click(self._run_command)
        self._stop = widgets.Button(description="Stop").add_class("stop")
        self._stop.on_click(lambda _: self._run and self._run.stop())
        self._bar = widgets.FloatProgress(max=1)
        self.box = self._laid_out()
        self._changed(self.fields["file"])

    def _repr_mimebundle_(self, **options: Any) -> Any:
        return self.box._repr_mimebundle_(**options)

    def _laid_out(self) -> widgets.Widget:
        placed: set[str] = set()

        def grid(*names: str) -> widgets.Widget:
            placed.update(names)
            return widgets.Box([self.fields[name].box for name in names]).add_class("grid")

        def rest_of(group: str) -> widgets.Widget:
            names = [option.name for option in by_group(Request)[group]]
            return grid(*(name for name in names if name not in placed))

        self._format = widgets.Accordion([rest_of(FILE_FORMAT)], titles=["If it is misread"])
        table = [Text("step", "1. Your table"), grid("file"), self._example, self._format]
        main = grid("outcome", "positive", "patient", "time")
        self._of_classes, self._of_time = rest_of(CLASSES), rest_of(FOLLOW_UP)
        outcome = [Text("step", "2. What to predict"), main, self._of_classes, self._of_time]
        columns = [Text("step", "3. The columns"), grid("use"), self._notes, self._columns.box]
        folded = {group: rest_of(group) for group in by_group(Request)}
        folded = {group: box for group, box in folded.items() if box.children}
        more = widgets.Accordion(list(folded.values()), titles=list(folded))
        buttons = widgets.HBox([self._start, self._stop, self._bar]).add_class("buttons")
        run = [Text("step", "4. Run"), widgets.Accordion([more], titles=["More options"])]
        run += [self._status, self._failure, buttons, self._command]
        self._after_file = widgets.VBox([*outcome, *columns, *run])
        style = widgets.HTML(f"<style>{STYLE.read_text('utf-8')}</style>")
        head = [style, Text("title", "A prediction study of your patients"), Text("help", LEAD)]
        return widgets.VBox([*head, *table, self._after_file, self._result.box]).add_class("form")

    def _take_example(self, change: Any) -> None:
        if change.new not in EXAMPLES:
            return
        self._is_busy = True
        self._columns.clear()
        for name, field in self.fields.items():
            field.set(EXAMPLES[change.new].get(name))
        self._example.index = 0
        self._is_busy = False
        self._changed(self.fields["file"])

    def _changed(self, field: Field) -> None:
        """Check the whole form. A new mistake is shown beside the field that was just changed."""
        if self._is_busy:
            return
        self._is_busy = True
        self._status.show("Checking…")
        try:
            self._check(field)
        finally:
            self._is_busy = False
            self._show_state()

    def _check(self, changed: Field) -> None:
        self._is_ready = False
        self._failure.show()
        for field in self.fields.values():
            field.explain()
        if changed.option.name == "file":  # The report would be taken for the new table's.
            set_shown(self._result.box, False)
        if changed.option.name in READ_AGAIN_AFTER or not self._lists.columns:
            self._read_lists()
        faulty = self._gather()
        roles = {name for role in ROLES for name in as_list(self._values.get(role))}
        self._columns.offer([name for name in self._lists.columns if name not in roles])
        for name, words in self._columns.values().items():
            self._values[name] = list(dict.fromkeys([*self._values.get(name, []), *words]))

        if faulty:
            self._status.show(f"Correct {headings_of(faulty)} first.")
        elif "outcome" not in self._values:
            self._wait("Choose the outcome.")
        elif not self._lists.labels:
            self.fields["outcome"].explain(
                "This column is empty, or has too many values to be one."
            )
            self._wait("Choose another outcome.")
        elif not self._values.keys() & {"positive", "classes"}:
            self._wait("Choose the class to detect.")
        else:
            self._check_study(changed)

    def _wait(self, request: str) -> None:
        self._status.show(request)
        self._notes.show("Once the outcome is chosen, this shows how each column was read.")
        self._columns.show({}, [], "")

    def _read_lists(self) -> None:
        names = ("file", "sheet", "encoding")
        values = {name: self.fields[name].value() for name in names}
        self._lists = Lists([], {})
        try:
            if values["file"]:
                self._lists = checking.lists_of(values)
                self._offer_lists()
                if outcome := self.fields["outcome"].value():
                    self._lists = checking.lists_of(values | {"outcome": outcome})
        except Fault as error:
            self.fields["file"].explain(str(error))
            self._lists = Lists([], {})
        self._offer_lists()

    def _offer_lists(self) -> None:
        columns = {name: name for name in self._lists.columns}
        labels = {name: f"{name} ({count})" for name, count in self._lists.labels.items()}
        for field in self.fields.values():
            if field.option.metavar in (COLUMNS, LABELS):
                field.offer(columns if field.option.metavar == COLUMNS else labels)

    def _gather(self) -> list[Field]:
        """Take the value of each field that is in view, and return those that have a faulty one."""
        set_shown(self._of_time, bool(self.fields["time"].value()))
        set_shown(self._of_classes, len(self._lists.labels) > 2 and not self.fields["time"].value())
        hidden: set[widgets.Widget] = set()
        for box in (self._of_time, self._of_classes):
            hidden.update(box.children if box.layout.display == "none" else ())
        self._values = {}
        faulty = []
        for name, field in self.fields.items():
            try:
                if field.box not in hidden and (value := field.value()) is not None:
                    self._values[name] = value
            except ValueError as error:
                field.explain(str(error))
                faulty.append(field)
        return faulty

    def _check_study(self, changed: Field) -> None:
        try:
            found = checking.checked(self._values)
        except Fault as error:
            self._explain(str(error), changed)
            return
        self._blamed = None
        how_read = checking.how_read(found, self._columns.shown(found.notes))
        self._notes.show(*map(without_flags, self._columns.show(how_read, found.notes, "")))
        self._status.show(found.summary)
        self._is_ready = True

    def _explain(self, mistake: str, changed: Field) -> None:
        self._notes.show()
        if not self._columns.show({}, [], mistake):
            self._status.show("Correct the column that is marked above first.")
            return
        if self._blamed is None or self._blamed[0] != mistake:
            self._blamed = mistake, changed
        self._blamed[1].explain(mistake)
        self._status.show(f"See {headings_of([self._blamed[1]])} first.")

    def _show_state(self) -> None:
        is_running = self._run is not None
        set_shown(self._after_file, bool(self._lists.columns))
        set_shown(self._format, bool(self.fields["file"].value()))
        set_shown(self._stop, is_running)
        set_shown(self._bar, is_running)
        self._start.disabled = is_running or not self._is_ready
        for field in self.fields.values():
            if isinstance(field, File):  # The run is reading their files.
                field.input.disabled = is_running
        self._command.show(*(self._as_command() if self._is_ready else []))

    def _as_command(self) -> list[str]:
        values = dict(self._values)
        for name, field in self.fields.items():
            if isinstance(field, File) and field.is_upload:
                values[name] = Path(values[name]).name
        command = as_typed([*arguments_of(values), "--out", "report"])
        return ["This command does the same, in the folder that has your table:", command]

    def _run_command(self, _: Any) -> None:
        if self._run or not self._is_ready:
            return
        own_model = self._values.get("model", "")

        def finish(run: Run) -> None:
            self._run = None
            if run.was_stopped:
                self._status.show(
                    "It was stopped. Another run goes on from the fits that are done."
                )
            elif run.failure:
                self._status.show("The run gave no report.")
                self._failure.show(without_flags(run.failure))
            else:
                self._result.show(own_model)
                self._status.show("The report is ready, below.")
            self._show_state()

        self._bar.value = 0
        self._failure.show()
        self._status.show("Reading the table, and describing the patients…")
        arguments = [*arguments_of(self._values), "--out", str(self._out)]
        self._run = Run(arguments, self._scratch, self._show_progress, finish)
        self._show_state()

    def _show_progress(self, n_done: int, n_fits: int) -> None:
        self._bar.value = n_done / n_fits
        if n_done < n_fits:
            self._status.show(f"Fitting: {n_done:,} of {n_fits:,} fits are done.")
        else:
            self._status.show("Writing the report…")
