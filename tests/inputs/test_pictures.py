"""Each row shows its own picture, whatever holds it, and a file gets them only on request."""

import base64
import io
import pickle

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from accviz import Report
from accviz._panels.rows.pictures import thumbnails
from tests import kinds
from tests.inputs.reading import refusal
from tests.inputs.stand_ins import Tensor

Y = np.array([0, 1, 1, 0, 1, 0])
PIXELS = np.random.default_rng(0).integers(256, size=(6, 8, 10, 3), dtype=np.uint8)


def shown(report):
    """Decode the thumbnail of every row, with None for a placeholder."""
    rows = report._view.study.dataset.rows
    urls = thumbnails(rows, np.arange(len(rows.index)))
    files = [io.BytesIO(base64.b64decode(url.partition(",")[2])) if url else None for url in urls]
    return [file and np.asarray(Image.open(file)).tolist() for file in files]


def saved(folder):
    for i, pixels in enumerate(PIXELS):
        Image.fromarray(pixels).save(folder / f"{i}.png")
    return [folder / f"{i}.png" for i in range(6)]


HOLDERS = {
    "an array": lambda _: PIXELS,
    "channels first, from 0 to 1": lambda _: Tensor(np.moveaxis(PIXELS, 3, 1) / 255, True),
    "batches": lambda _: [PIXELS[:4], PIXELS[4:]],
    "Pillow images": lambda _: [Image.fromarray(pixels) for pixels in PIXELS],
    "paths": saved,
    "a column of paths": lambda folder: pd.Series(map(str, saved(folder)), index=range(6, 0, -1)),
    "undecoded": lambda folder: [
        {"bytes": path.read_bytes(), "path": None} for path in saved(folder)
    ],
}


@pytest.mark.parametrize("holder", HOLDERS.values(), ids=HOLDERS)
def test_each_row_has_its_own_picture(holder, tmp_path):
    assert shown(Report(Y, Y, images=holder(tmp_path))) == PIXELS.tolist()


def test_pictures_follow_their_rows_past_those_left_out_and_into_a_pickle():
    report = Report([0, -100, 1, None, 1, 2], Y, images=PIXELS, ignore=-100, missing="drop")
    for version in (report, report.one_vs_rest(1), pickle.loads(pickle.dumps(report))):
        assert shown(version) == PIXELS[[0, 2, 4, 5]].tolist()


def test_a_frame_names_its_column_of_paths(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame = pd.DataFrame({"y": Y, "file": [path.name for path in saved(tmp_path)]})
    report = Report.from_frame(frame, y_true="y", y_pred="y", images="file")
    monkeypatch.chdir(tmp_path.parent)
    assert shown(report) == PIXELS.tolist()


def test_a_missing_or_damaged_picture_is_a_placeholder(tmp_path):
    paths = saved(tmp_path)
    paths[0].unlink()
    paths[1].write_bytes(paths[1].read_bytes()[:80])
    paths[2].write_text("not the shape of a picture")
    paths[3:5] = None, tmp_path
    assert shown(Report(Y, Y, images=paths)) == [None] * 5 + [PIXELS[5].tolist()]
    with Image.open(paths[1]) as cut_short:
        report = Report([0, 1], [0, 1], images=[cut_short, "~no-such-user/a.png"])
        assert shown(pickle.loads(pickle.dumps(report))) == [None, None]


def test_only_the_pixels_travel_and_the_original_is_left_alone():
    picture = Image.new("RGB", (400, 300))
    picture.info["xmp"] = b"taken at home"
    rows = Report([0, 1], [0, 1], images=[picture] * 2)._view.study.dataset.rows
    (url,) = thumbnails(rows, np.array([0]))
    assert b"taken at home" not in base64.b64decode(url.partition(",")[2])
    assert (picture.size, picture.info) == ((400, 300), {"xmp": b"taken at home"})


@pytest.mark.parametrize(
    ("images", "words"),
    [
        (PIXELS[:5], "images has 5 pictures and y_true has 6 rows"),
        ("folder", "images is a single str"),
        (np.zeros((6, 64)), r"\(-1, 8, 8\)"),
        (np.zeros((6, 8, 8, 8)), "1, 3 or 4 channels"),
    ],
)
def test_what_is_no_picture_a_row_is_refused(images, words):
    with refusal(words):
        Report(Y, Y, images=images)


@pytest.mark.thorough
def test_a_file_holds_no_picture_unless_asked_and_500_of_noise_fit_in_two_megabytes():
    y, scores = kinds.multiclass_rows(10, 600)
    noise = np.random.default_rng(0).integers(256, size=(600, 112, 112, 3), dtype=np.uint8)
    report = Report(y, y_score=scores, images=noise)
    assert report.to_html() == Report(y, y_score=scores).to_html()
    assert 600_000 < len(report.to_html(rows=True).encode()) <= 2_000_000
