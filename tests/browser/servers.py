"""Run a notebook host on a free loopback port, apart from the developer's own settings."""

import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

# Generous, since it only bounds a failure and test machines are often busy.
START_SECONDS = 120
STOP_SECONDS = 10
SETTINGS_FOLDERS = (
    "IPYTHONDIR",
    "JUPYTER_CONFIG_DIR",
    "JUPYTER_DATA_DIR",
    "JUPYTER_RUNTIME_DIR",
    "JUPYTERLAB_SETTINGS_DIR",
    "JUPYTERLAB_WORKSPACES_DIR",
    "XDG_CONFIG_HOME",
    "XDG_STATE_HOME",
)


def settings_folder(folder, variable):
    """Return where a server that runs in `folder` is told to keep one kind of settings."""
    return Path(folder) / ".settings" / variable.lower()


@contextmanager
def serve(command, folder):
    """Run `command` in `folder` and yield its URL. "{port}" in an argument is the port to use."""
    port = _free_port()
    arguments = [str(argument).replace("{port}", str(port)) for argument in command]
    log = Path(folder) / f"server-{port}.log"
    with log.open("wb") as output:
        process = subprocess.Popen(
            arguments,
            cwd=folder,
            env=environment(folder),
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
        )
    try:
        _wait_for(port, process, log)
        yield f"http://127.0.0.1:{port}"
    finally:
        _stop(process)


def voila(notebook):
    """Serve a notebook file with Voilà."""
    options = ["--no-browser", "--Voila.ip=127.0.0.1", "--port={port}"]
    return serve([sys.executable, "-m", "voila", notebook, *options], Path(notebook).parent)


def marimo(script):
    """Serve a marimo notebook as an app."""
    options = ["--headless", "--host=127.0.0.1", "--port={port}"]
    return serve([sys.executable, "-m", "marimo", "run", script, *options], Path(script).parent)


def environment(folder):
    """Return the variables that keep a program's settings in `folder`."""
    folders = {name: settings_folder(folder, name) for name in SETTINGS_FOLDERS}
    for path in folders.values():
        path.mkdir(parents=True, exist_ok=True)
    settings = {name: str(path) for name, path in folders.items()}
    # marimo is renaming this setting.
    offline = {"MARIMO_SKIP_UPDATE_CHECK": "1", "MARIMO_SERVER_SKIP_UPDATE_CHECK": "1"}
    offline["EXTENSIONS_GALLERY"] = "{}"  # code-server's marketplace
    return {**os.environ, **settings, **offline}


def _free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def _wait_for(port, process, log):
    deadline = time.monotonic() + START_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        with suppress(OSError), socket.create_connection(("127.0.0.1", port), timeout=1):
            return
        time.sleep(0.1)
    raise RuntimeError(f"{process.args} did not start:\n{log.read_text('utf-8', 'replace')}")


def _stop(process):
    if process.poll() is not None:
        return
    # Kernels run in process groups of their own, so they would outlive a killed server.
    kernels = psutil.Process(process.pid).children(recursive=True)
    process.terminate()
    with suppress(subprocess.TimeoutExpired):
        process.wait(STOP_SECONDS)
    process.kill()
    process.wait()
    for kernel in kernels:
        with suppress(psutil.NoSuchProcess):
            kernel.kill()
