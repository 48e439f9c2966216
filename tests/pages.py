"""Read the data of an HTML page, which is compressed and so hidden from a search of its text."""

import base64
import json
import re
import zlib

PARTS = "precomputed", "on_release"
_DATA = re.compile(r'(?<=<script type="application/json">).*?(?=</script>)')


def decompress(part):
    """Return the JSON text of one part of a page's data, such as a widget's `_precomputed`."""
    return zlib.decompress(base64.b64decode(part, validate=True)).decode()


def page_data(html):
    """Return the data of the one page in some HTML, with both of its parts decompressed."""
    (data,) = map(json.loads, _DATA.findall(html))
    return data | {name: json.loads(decompress(data[name])) for name in PARTS}


def searchable(html):
    """Return a page's HTML with its data decompressed in place.

    Search this, and not the HTML itself, for what a page holds or must not hold. It fails if the
    HTML has no page, so that a search for a leak cannot pass by finding nothing to read.
    """
    data = json.dumps(page_data(html), ensure_ascii=False, separators=(",", ":"))
    return _DATA.sub(lambda _: data, html)
