"""Find Chromium. Run as a module, as `make test` does, fetch one where there is none."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

COMMANDS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
MISSING = "No Chromium: put one on PATH, name one in ACCVIZ_CHROMIUM, or let `make test` fetch one."
FLAGS = (
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
    # No page under test can reach past this machine.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
)
# Each starts a process for every new window, and together they cost as much as the page in it.
UNUSED_FEATURES = (
    "SpareRendererForSitePerProcess",
    "WebUIOmniboxAimPopup",
    "WebUIOmniboxFullPopup",
    "WebUIOmniboxPopup",
)


def is_root():
    return hasattr(os, "geteuid") and os.geteuid() == 0


def find(playwright):
    """Return the path of the Chromium to test in, or None."""
    if setting := os.environ.get("ACCVIZ_CHROMIUM"):
        if path := shutil.which(setting):
            return path
        raise FileNotFoundError(f"ACCVIZ_CHROMIUM is {setting!r}, which is not a program.")
    downloaded = playwright.chromium.executable_path
    on_path = next(filter(None, map(shutil.which, COMMANDS)), None)
    return on_path or (downloaded if Path(downloaded).exists() else None)


def launch(playwright, path):
    # Chromium refuses to start its sandbox as root.
    options = {"executable_path": path, "chromium_sandbox": not is_root()}
    # Only the last --disable-features counts, so ours has to repeat Playwright's.
    with playwright.chromium.launch(args=FLAGS, **options) as probe:
        command = probe.new_browser_cdp_session().send("SystemInfo.getInfo")["commandLine"]
    features = [*re.findall(r"--disable-features=(\S+)", command), *UNUSED_FEATURES]
    flags = [*FLAGS, f"--disable-features={','.join(features)}"]
    return playwright.chromium.launch(args=flags, **options)


def fetch():
    """Try Playwright's download and then, as root, Debian's package. Say whether one worked."""
    libraries = ["--with-deps"] if is_root() else []
    if _succeeds(sys.executable, "-m", "playwright", "install", *libraries, "chromium"):
        return True
    return (
        is_root()
        and shutil.which("apt-get") is not None
        and _succeeds("apt-get", "update", "-qq")
        and _succeeds("apt-get", "install", "-qq", "--no-install-recommends", "chromium")
    )


def _succeeds(*command):
    environment = {**os.environ, "DEBIAN_FRONTEND": "noninteractive"}
    return subprocess.run(command, env=environment, check=False).returncode == 0


if __name__ == "__main__":
    with sync_playwright() as driver:
        found = find(driver)
    if not found and not fetch():
        print(MISSING, file=sys.stderr)
