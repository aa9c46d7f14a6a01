import errno
from types import SimpleNamespace

import pytest

from bioner_core.databases import StorageError
from bioner_core.errors import InputError
from bioner_ui.web.caller import Caller
from bioner_ui.web.calls import router
from bioner_ui.web.error_messages import problem_text
from bioner_ui.web.files import new_download, uploads_together
from bioner_ui.web.hosting.mode import Hosting


@pytest.fixture
def owner(tmp_path, monkeypatch):
    monkeypatch.setenv("GRADIO_TEMP_DIR", str(tmp_path / "uploads"))
    return Caller(Hosting())


def answer_to(error, owner):
    def save(caller: Caller) -> None:
        raise error

    request = SimpleNamespace(state=SimpleNamespace(caller=owner))
    return router([save])(request, {"name": "save", "with": {}})


def test_a_fault_is_answered_as_one_logged_and_not_retried(owner, caplog):
    answer = answer_to(KeyError("a private word"), owner)
    assert (answer["ok"], answer["kind"], answer["retry"]) == (False, "fault", False)
    assert "KeyError" in answer["error"]
    assert "a private word" not in answer["error"]
    assert "a private word" in caplog.text


def test_a_refusal_says_whether_to_try_again(owner):
    refused, busy = (answer_to(kind("No."), owner) for kind in (InputError, StorageError))
    assert refused == {"ok": False, "error": "No.", "kind": "InputError", "retry": False}
    assert busy["retry"]


def test_an_error_names_a_file_as_its_user_knows_it(owner, private_home, tmp_path):
    uploads = [owner.services.uploads / (digit * 64) / "my gold.csv" for digit in "01"]
    for upload in uploads:
        upload.parent.mkdir(parents=True)
        upload.touch()
    with uploads_together(owner, list(map(str, uploads))) as staged:
        unpacked = private_home / "models" / ".adding-k3_x9q2a" / "my gold.csv"
        for path in (uploads[0], *staged, unpacked):
            error = InputError("It is empty.", source=str(path), line=2)
            assert problem_text(error) == "my gold.csv, line 2: It is empty."
    download, _ = new_download(owner, "mentions", ".csv")
    full = OSError(errno.ENOSPC, "No space left on device", str(download))
    assert problem_text(full) == "mentions.csv: No space left on device."
    typed = f"{tmp_path / 'models' / 'mine'} holds no model."
    assert problem_text(InputError(typed)) == typed
