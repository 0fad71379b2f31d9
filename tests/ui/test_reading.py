"""Uploads, corrections, and the wording of the library's remedies."""

import pytest

import fiberscope as fs
from fiberscope.errors import Message, Remedy
from fiberscope.ui.app.corrections import AUTOMATIC, ONCE, corrected, offered
from fiberscope.ui.app.intake import Upload, read_network
from fiberscope.ui.app.wording import for_the_page
from fiberscope.ui.components import upload
from fiberscope.ui.pages.null_test.settings import NullSettings


def test_corrections_become_options_of_read():
    options = {}
    for field in [("weight", ONCE), ("header", "no"), ("skip", "2"), ("drop", "a"), ("label", "b")]:
        options = corrected(options, *field)
    assert options == {"weight": False, "header": False, "skip": 2, "drop": ["a", "b"]}
    assert "skip" not in corrected(options, "skip", "")
    assert "header" not in corrected(options, "header", AUTOMATIC)
    assert corrected(options, "sheet", "2024") == {"header": False, "sheet": "2024"}


def test_an_error_names_a_field_that_is_offered_and_leaves_labels_alone():
    intake = read_network(Upload("one.csv", b"kind=x\n"), {})
    message = for_the_page(intake.reading.error)
    assert "'kind=x'" in message
    assert "with “Delimiter”" in message
    assert "delimiter" in offered(intake, every=False)


@pytest.mark.parametrize(
    ("remedy", "words"),
    [
        (Remedy(family="W"), "Law “Networks equally likely (W)”"),
        (Remedy(layers=139), "Layers “139”"),
        (Remedy(effort=...), "“Effort”"),
        (Remedy(totals=False), "Totals “keep”"),
        (Remedy(stream="run.nc"), "stream='run.nc' in Python"),
    ],
)
def test_a_remedy_is_a_control_or_is_said_to_be_python(remedy, words):
    assert for_the_page(fs.InputError(Message("Use ", remedy)), NullSettings()) == f"Use {words}"


def test_the_server_applies_the_limit_on_uploads_itself(monkeypatch):
    monkeypatch.setattr(upload, "MAX_UPLOAD_BYTES", 5)
    refusals = []
    button = upload.UploadButton(refusals.append)
    for content in (b"too long", b"short"):
        chunk = {"name": "f", "chunk": 1, "total_chunks": 1, "mime_type": "", "data": content}
        assert button.value is None
        for status in ("initializing", "upload_event", "finished"):
            button._handle_msg({"status": status} | (chunk if status == "upload_event" else {}))
    assert button.value == b"short"
    assert "past this page's limit" in refusals[0]
