"""Give the content of each kind of file that `--output` writes."""

import io
import json
from pathlib import Path

from accviz._check import CheckResult
from accviz._comparison import Comparison
from accviz._report import Report


def content(judged: Report | Comparison, result: CheckResult | None, path: Path) -> str | bytes:
    """Go by the ending of the file's name. Markdown and JSON hold any requirements' outcomes."""
    match kind := path.suffix.lower().removeprefix("."):
        case "html":
            return judged.to_html()
        case "md":
            return judged.to_markdown() + ("" if result is None else f"\n{result.to_markdown()}")
        case "json":
            record = judged.to_dict() | ({} if result is None else {"check": result._records()})
            return json.dumps(record, indent=2, allow_nan=False) + "\n"
    picture = io.BytesIO()
    judged.plot().savefig(picture, format=kind)
    return picture.getvalue()
