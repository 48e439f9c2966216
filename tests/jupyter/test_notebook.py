"""What a report displays in IPython, and what it leaves behind when cells are run again."""

import copy
import gc
import pickle
import subprocess
import sys
from types import SimpleNamespace

import ipywidgets
import pytest
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from accviz import InputError
from accviz._data.dataset import Dataset
from accviz._jupyter import notebook
from accviz._jupyter.report_widget import ReportWidget
from accviz._view import View
from tests import kinds

# ipywidgets 8 moved its list of open widgets.
open_widgets = getattr(ipywidgets.widgets.widget, "_instances", None)
open_widgets = ipywidgets.Widget.widgets if open_widgets is None else open_widgets

WIDGET = "application/vnd.jupyter.widget-view+json"
NEW = "Report([0, 0, 1, 1], y_score=[0.1, 0.6, 0.4, 0.9])"
# Making a page with a slider takes three times as long, and is released in the same way.
QUICK = "Report([0, 0, 1, 1], [0, 1, 1, 1])"


class Recorder(DisplayPublisher):
    """Keeps the outputs of the latest cell."""

    def publish(self, data, metadata=None, *, transient=None, update=False, **_):
        self.outputs.append(
            {"data": data, "id": (transient or {}).get("display_id"), "is_update": update}
        )


@pytest.fixture(autouse=True)
def _open_comms(monkeypatch):
    """With no kernel, the comms of ipywidgets 7 never open, and those of 8 pretend to."""
    if ipywidgets.__version__.startswith("7."):
        comm = ipywidgets.widgets.widget.Comm
        manager = SimpleNamespace(register_comm=id, unregister_comm=id)
        monkeypatch.setattr(comm, "kernel", SimpleNamespace(comm_manager=manager))
        # Only older versions of ipykernel have this method, which would try to send.
        monkeypatch.setattr(comm, "_publish_msg", lambda *_, **__: None, raising=False)


@pytest.fixture
def shell(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # IPython replaces it
    monkeypatch.setattr(notebook, "_OPEN", [])
    for widget in list(open_widgets.values()):  # those of other tests, which would be counted here
        widget.close()
    config = Config({"HistoryManager": {"enabled": False}})
    shell = InteractiveShell.instance(config=config, display_pub_class=Recorder)
    run(shell, "from accviz import Report\nfrom ipywidgets import VBox")
    yield shell
    for widget in list(open_widgets.values()):
        widget.close()
    shell.reset()
    InteractiveShell.clear_instance()


def run(shell, code, cell=None):
    """Run code, as a host that names its cells would if `cell` is given. Return the outputs."""
    header = {"msg_id": shell.execution_count}
    shell.parent_header = cell and {"header": header, "metadata": {"cellId": cell}}
    shell.display_pub.outputs = []
    shell.run_cell(code, store_history=True).raise_error()
    return shell.display_pub.outputs


def widget_of(outputs):
    return open_widgets[outputs[-1]["data"][WIDGET]["model_id"]]


def report_widgets():
    return [widget for widget in open_widgets.values() if isinstance(widget, ReportWidget)]


def alive(kind):
    gc.collect()
    return [thing for thing in gc.get_objects() if type(thing) is kind]


def test_a_report_displays_a_snapshot_and_then_a_widget(shell):
    snapshot, widget = run(shell, NEW)
    assert set(snapshot["data"]) == {"text/html", "text/plain"}
    assert set(widget["data"]) == {WIDGET, "text/plain"}
    assert widget["data"]["text/plain"] == ""  # or it would stand under every saved report


def test_the_snapshot_is_sent_once_when_a_cell_has_moved_the_threshold(shell):
    snapshot, _ = run(shell, f"report = {NEW}\nreport")
    (update,) = run(shell, "for cut in (0.2, 0.3, 0.35):\n    report.threshold = cut")
    assert (update["is_update"], update["id"]) == (True, snapshot["id"])
    assert '"threshold":0.35}</script>' in update["data"]["text/html"]
    assert run(shell, "report.threshold = 0.35") == []


@pytest.mark.parametrize(
    ("code", "is_in_out", "runs"),
    [
        (f"report = {QUICK}\nreport", True, 200),
        (QUICK, True, 10),
        (f"report = {QUICK}\nreport.widget.observe(print, 'threshold')\nreport", True, 10),
        (f"display({QUICK})", False, 10),
        (f"report = {QUICK}\nVBox([report.widget])", False, 10),
    ],
)
@pytest.mark.thorough
def test_running_a_cell_many_times_leaves_one_widget(shell, code, is_in_out, runs):
    def counts():
        widgets = report_widgets()
        pages = [view for view in alive(View) if view._precomputed is not None]
        listeners = shell.events.callbacks["post_run_cell"]
        # IPython's own cache of results keeps each report, as it would a DataFrame.
        datasets = len(alive(Dataset)) - (len(shell.user_ns["Out"]) if is_in_out else 0)
        return len(widgets), len(pages), len(listeners), datasets

    run(shell, code)
    after_one = counts()
    for _ in range(runs - 1):
        run(shell, code)
    assert counts() == after_one
    assert ipywidgets.Widget.get_manager_state()["state"]  # which a reloaded page asks for


def test_a_widget_stays_open_while_another_cell_shows_it(shell):
    widget = widget_of(run(shell, f"report = {QUICK}\nreport", cell="a"))
    run(shell, "report", cell="b")
    run(shell, f"report = {QUICK}\nreport", cell="a")
    assert widget.comm is not None
    run(shell, "report", cell="b")
    assert widget.comm is None


def test_reports_from_one_run_or_from_cells_of_the_same_code_all_stay_open(shell):
    code = f"display({QUICK}, {QUICK})"
    outputs = run(shell, code, cell="a") + run(shell, code, cell="b")
    assert all(output["data"][WIDGET]["model_id"] in open_widgets for output in outputs[1::2])


def test_a_lent_widget_stays_open_while_its_report_is_kept(shell):
    run(shell, "kept = []")
    for _ in range(3):
        run(shell, f"report = {QUICK}\nkept.append((report, report.widget))")
    assert all(widget.comm is not None for _, widget in shell.user_ns["kept"])


def test_a_report_whose_widget_has_closed_displays_again(shell):
    closed = widget_of(run(shell, f"report = {NEW}\nreport"))
    closed.close()
    closed.threshold = 0.9  # as a link would
    widget = widget_of(run(shell, "report.threshold = 0.3\nreport"))
    assert widget is not closed
    assert widget.threshold == 0.3


def test_the_widget_refuses_a_threshold_that_the_report_would(shell):
    for code, threshold in [(NEW, float("nan")), (NEW, None), (QUICK, 0.5)]:
        with pytest.raises(InputError, match="threshold"):
            widget_of(run(shell, code)).threshold = threshold


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_a_displayed_report_can_be_copied(shell, duplicate):
    widget = widget_of(run(shell, f"report = {NEW}\nreport"))
    widget.threshold = 0.3
    other = duplicate(shell.user_ns["report"])
    assert other.confusion_matrix().to_numpy().tolist() == [[1, 1], [0, 2]]
    other.threshold = 0.7
    assert (widget.threshold, other.widget.threshold) == (0.3, 0.7)


def test_a_terminal_gets_the_text_alone(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    command = [sys.executable, "-m", "IPython", "-c", f"from accviz import Report; {QUICK}"]
    text = subprocess.run(command, capture_output=True, check=True).stdout
    assert b"75%" in text
    assert b"kernel" not in text


@pytest.mark.parametrize(
    ("code", "cell", "most"),
    [
        (f"report = {QUICK}\nreport", "a", 1),
        (f"report = {QUICK}\nVBox([report.widget])", "a", 1 + notebook.MAX_LEFT_ON_SHOW),
        (QUICK, None, 1 + notebook.MAX_LEFT_ON_SHOW),
    ],
)
def test_old_widgets_close_in_a_host_that_never_lowers_its_count_of_views(shell, code, cell, most):
    for _ in range(12):
        run(shell, code, cell)
        ours = report_widgets()
        ours[-1]._view_count = 1
    assert len(ours) == most


def test_an_output_widget_gets_the_report_and_the_cell_nothing(shell):
    code = f"from ipywidgets import Output\nbox = Output()\nbox.append_display_data({NEW})"
    assert run(shell, code) == []
    (output,) = shell.user_ns["box"].outputs
    assert set(output["data"]) == {WIDGET, "text/html", "text/plain"}
    assert len(run(shell, f"'{{}}'.format(display({NEW}));")) == 2


def test_the_page_knows_the_report_by_a_name_that_lasts(shell):
    assert widget_of(run(shell, NEW))._variable == ""
    assert widget_of(run(shell, "_"))._variable == ""
    saved, _ = outputs = run(shell, "churn = _\nchurn")
    assert widget_of(outputs)._variable == "churn"
    assert 'data-accviz-variable="churn"' in saved["data"]["text/html"]


def test_a_click_on_a_label_lists_and_selects_rows_by_its_own_score(shell, monkeypatch):
    y, scores = kinds.wolf_rows(300)
    report, replies = kinds.wolves(300), []
    monkeypatch.setattr(report.widget, "send", replies.append)
    for where in ({"cell": [0, 2]}, {"swap": [0, 1]}):
        request = {"kind": "rows", "id": "", "page": 0, "is_click": True}
        report.widget._answer(request | {"where": where}, [])
        is_meant = y[:, 0] & (scores[:, 0] < 0.5)
        if "swap" in where:
            is_meant &= ~y[:, 1] & (scores[:, 1] >= 0.5)
        assert list(report.selection["y_score"]) == sorted(scores[is_meant, 0])
        assert replies[-1]["rows"]["columns"][3] == "Score of “wolf”"
        assert replies[-1]["rows"]["rows"][0][3] == f"{scores[is_meant, 0].min():.6g}"


def test_a_kept_report_stays_open_while_the_browser_shows_it_in_another_cells_box(shell):
    run(shell, "kept = []")
    code = f"kept.append({QUICK}); display(kept[-1])"
    first = widget_of(run(shell, code, cell="a"))
    first._view_count = 1
    run(shell, code, cell="a")
    assert first.comm is not None
