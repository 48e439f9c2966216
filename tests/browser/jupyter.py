"""Start JupyterLab or Notebook 7, and drive a notebook in it through the app's own commands."""

import ast
import json
import pickle
import secrets
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import nbformat

from tests.browser.servers import serve, settings_folder

# Generous, since they only bound a failure and test machines are often busy.
LOAD_SECONDS = 120
SYNC_SECONDS = 20
KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "apputils-extension/themes": {"theme": "JupyterLab Light"},
    "docmanager-extension/plugin": {"autosave": False},
}
PANEL = "window.jupyterapp.shell.currentWidget"


@dataclass(frozen=True)
class Server:
    app: str
    url: str
    token: str
    folder: Path


@contextmanager
def jupyter_server(app, folder):
    """Run `app`, which is "jupyterlab" or "notebook", with `folder` as its root."""
    token = secrets.token_hex()
    command = [
        *(sys.executable, "-m", app, "--no-browser", "--allow-root", "--expose-app-in-browser"),
        *("--ip=127.0.0.1", "--port={port}", "--ServerApp.port_retries=0"),
        f"--IdentityProvider.token={token}",
        "--LabApp.extension_manager=readonly",
        "--LabApp.news_url=",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    with serve(command, folder) as url:
        yield Server(app, url, token, folder)


def write_notebook(path, cells):
    """Write a notebook with one code cell for each source, and return its path."""
    code = [nbformat.v4.new_code_cell(source) for source in cells]
    nbformat.write(nbformat.v4.new_notebook(cells=code, metadata={"kernelspec": KERNEL}), path)
    return path


class NotebookDriver:
    """One notebook at a time, open in `page`. Its file is `path`."""

    def __init__(self, page, server):
        self.page = page
        self.server = server
        self.path = None

    def open(self, cells, windowing="none", subshells="disabled"):
        """Make a notebook of these cell sources and open it, with its kernel ready.

        Windowing can take cells that are out of view off the page. None is the app's default.
        With `subshells`, widgets are answered in another thread, even while a cell runs.
        """
        tracker = {"windowingMode": windowing} if windowing else {}
        kernels = {"apputils-extension/kernels-settings": {"commsOverSubshells": subshells}}
        self._configure({**SETTINGS, **kernels, "notebook-extension/tracker": tracker})
        self._load(write_notebook(self._new_path(), cells), kernel=True)

    def run(self, *indices):
        """Run these cells, or all, and wait for them. An error in one fails the test."""
        count = self.page.evaluate(f"{PANEL}.content.widgets.length")
        for index in indices or range(count):
            self.select(index)
            self.command("notebook:run-cell")
            errors = ["\n".join(o["traceback"]) for o in self.outputs(index) if "traceback" in o]
            assert not errors, f"Cell {index} raised:\n{errors[0]}"

    def cell(self, index):
        """Return a locator of what a cell shows."""
        return self.page.locator(".jp-Notebook .jp-Cell").nth(index).locator(".jp-OutputArea").first

    def outputs(self, index):
        """Return a cell's outputs, as a saved notebook would hold them."""
        return self.page.evaluate(f"i => {PANEL}.model.cells.get(i).toJSON().outputs", index)

    def execute(self, code):
        """Run statements in the kernel, in no cell."""
        self._request(code, {})

    def queue(self, code):
        """Send statements to the kernel, and do not wait for them."""
        script = f"code => {{ {PANEL}.sessionContext.session.kernel.requestExecute({{code}}) }}"
        self.page.evaluate(script, code)

    def keep_busy(self):
        """Keep the kernel running a cell, until the function that this returns is called."""
        flag = self.server.folder / f"busy-{secrets.token_hex(4)}"
        flag.touch()
        self.queue(f"import os, time\nwhile os.path.exists({str(flag)!r}): time.sleep(0.01)")
        return flag.unlink

    def evaluate(self, expression):
        """Return the value of an expression in the kernel. It has to be one that pickles."""
        pickled = f"__import__('pickle').dumps(({expression})).hex()"
        result = self._request("", {"value": pickled})["value"]
        assert result["status"] == "ok", f"{expression}: {result['ename']}: {result['evalue']}"
        return pickle.loads(bytes.fromhex(ast.literal_eval(result["data"]["text/plain"])))

    def wait_until(self, expression):
        """Wait for an expression to be true in the kernel, which hears of a drag a little late."""
        deadline = time.monotonic() + SYNC_SECONDS
        while not self.evaluate(expression):
            assert time.monotonic() < deadline, f"Never true in the kernel: {expression}"
            self.page.wait_for_timeout(50)

    def command(self, name, **arguments):
        """Run one of the app's commands, and wait for it."""
        script = "async ([name, args]) => { await jupyterapp.commands.execute(name, args) }"
        self.page.evaluate(script, [name, arguments])

    def save(self):
        """Save the notebook, and return what the file now holds."""
        self.page.evaluate(f"{PANEL}.context.save()")
        return nbformat.read(self.path, as_version=4)

    def reopen_without_kernel(self):
        """Save, shut the kernel down, and load the file in a fresh page that has none."""
        self.save()
        self.close()
        self._load(self.path, kernel=False)

    def reopen_untrusted(self):
        """Save, and open a copy as if someone else had sent it."""
        notebook = self.save()
        self.close()
        # Trust is a signature of the content, so any change loses it.
        notebook.metadata["title"] = "Sent by someone else"
        copy = self._new_path()
        nbformat.write(notebook, copy)
        self._load(copy, kernel=False)

    def reload(self):
        """Save, and load the file in a fresh page, with the kernel still running."""
        self.save()
        self._load(self.path, kernel=True)

    def close_and_reopen(self):
        """Save, close the notebook's tab with its kernel running, and open it again."""
        self.save()
        self.page.evaluate(f"{PANEL}.close()")
        self.page.wait_for_selector(".jp-NotebookPanel", state="detached")
        self.command("docmanager:open", path=self.path.name)
        self._wait(f"{PANEL}?.sessionContext?.session?.kernel?.status === 'idle'")

    def select(self, index):
        """Make a cell the active one."""
        script = f"i => {{ {PANEL}.content.deselectAll(); {PANEL}.content.activeCellIndex = i }}"
        self.page.evaluate(script, index)

    def use_theme(self, name):
        """Switch to the theme "Light" or "Dark"."""
        self.command("apputils:change-theme", theme=f"JupyterLab {name}")
        self.page.wait_for_selector(f"body[data-jp-theme-name$={name}]", state="attached")
        self.page.wait_for_selector("#jupyterlab-splash", state="detached")

    def close(self):
        """Leave the page, and shut down the server's kernels."""
        self.page.goto("about:blank")
        sessions = f"{self.server.url}/api/sessions"
        headers = {"Authorization": f"token {self.server.token}"}
        for session in self.page.request.get(sessions, headers=headers).json():
            self.page.request.delete(f"{sessions}/{session['id']}", headers=headers)

    def _new_path(self):
        return self.server.folder / f"test-{secrets.token_hex(4)}.ipynb"

    def _configure(self, settings):
        root = settings_folder(self.server.folder, "JUPYTERLAB_SETTINGS_DIR") / "@jupyterlab"
        for plugin, values in settings.items():
            path = root / f"{plugin}.jupyterlab-settings"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(json.dumps(values), encoding="utf-8")

    def _load(self, path, *, kernel):
        self.path = path
        # A new workspace each time, or JupyterLab would bring back the earlier tabs.
        lab_route = f"lab/workspaces/{secrets.token_hex(4)}"
        route = lab_route if self.server.app == "jupyterlab" else f"notebooks/{path.name}"
        self.page.goto(f"{self.server.url}/{route}?token={self.server.token}")
        self._wait("window.jupyterapp")
        self.page.evaluate("async () => { await jupyterapp.restored }")
        if self.server.app == "jupyterlab":
            preference = {"shouldStart": kernel, "canStart": kernel}
            self.command("docmanager:open", path=path.name, kernelPreference=preference)
        self._wait(f"{PANEL}?.context?.isReady && {PANEL}.isRevealed")
        self.page.wait_for_selector("#jupyterlab-splash", state="detached")
        # Notebook 7 starts a kernel whether or not one is wanted.
        if kernel or self.server.app == "notebook":
            self._wait(f"{PANEL}.sessionContext.session?.kernel?.status === 'idle'")
            if not kernel:
                self.page.evaluate(f"{PANEL}.sessionContext.shutdown()")

    def _wait(self, condition):
        self.page.wait_for_function(f"() => Boolean({condition})", timeout=LOAD_SECONDS * 1000)

    def _request(self, code, expressions):
        reply = self.page.evaluate(
            f"""async request => {{
                const kernel = {PANEL}.sessionContext.session.kernel;
                return (await kernel.requestExecute(request).done).content;
            }}""",
            {"code": code, "user_expressions": expressions, "store_history": False},
        )
        assert reply["status"] == "ok", "\n".join(reply.get("traceback", [reply["status"]]))
        return reply["user_expressions"]
