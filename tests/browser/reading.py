"""Read a page as a test needs to: by its hooks."""

import numpy as np

from accviz import _panels

# Whether every page in a document is drawn. That follows the load, as decompression takes a moment.
IS_DRAWN = "() => [...document.querySelectorAll('[data-accviz]')].every(page => page.shadowRoot)"


def wait_until_drawn(page):
    """Wait for the reports in a document. Those inside its frames are not waited for."""
    # `wait_for_function` needs `eval`, which a file's content security policy refuses.
    for _ in range(2000):
        if page.evaluate(IS_DRAWN):
            return
        page.wait_for_timeout(10)
    raise AssertionError("The page was never drawn.")


def hook(page, name):
    return page.locator(f'[data-test="{name}"]')


def value(page, name):
    return float(hook(page, name).get_attribute("data-value") or "nan")


def shown_threshold(page):
    return float(hook(page, "threshold").input_value())


def type_into(page, name, text):
    hook(page, name).fill(str(text))
    hook(page, name).press("Enter")


def shown_cells(page):
    """Return each visible cell's value by its row and column."""
    script = "cells => cells.map(cell => [cell.dataset.test, cell.dataset.value])"
    cells = page.locator('[data-test^="cell-"]:visible').evaluate_all(script)
    return {tuple(map(int, name.split("-")[1:])): float(number) for name, number in cells}


def shown_matrix(page):
    cells = shown_cells(page)
    matrix = np.full(np.add(max(cells), 1), np.nan)
    matrix[tuple(zip(*cells, strict=True))] = list(cells.values())
    return matrix


def table_text(rows):
    return rows.evaluate_all("rows => rows.map(row => [...row.cells].map(c => c.textContent))")


def shown_remarks(page):
    """Return the verdict and the findings under it."""
    paragraphs = page.locator(".verdict p:not(.room, [hidden] *)")
    return [text.strip() for text in paragraphs.all_text_contents()]


def remarks_of(report):
    """Return the verdict and the findings as Python words them for a reader of a file."""
    content = _panels.static_content(report._view.sweep(), _panels.TEXT)
    others = [remark for series in content.findings.values() if (remark := series.remarks[0])]
    others.sort(key=lambda remark: remark.severity != "warning")
    return [remark._replace(how="").message for remark in (content.verdict_now, *others)]
