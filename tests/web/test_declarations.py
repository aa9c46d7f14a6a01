import typing

from pydantic_core import to_jsonable_python

from bioner_ui.web.architectures import tab as architectures
from bioner_ui.web.caller import Caller
from bioner_ui.web.declarations import DECLARATIONS_FILE, TABS, declarations
from bioner_ui.web.hardness import run_calls
from bioner_ui.web.hosting.mode import Hosting
from bioner_ui.web.train import job_calls


def test_the_scripts_declarations_are_current():
    assert DECLARATIONS_FILE.read_text(encoding="utf-8") == declarations(), (
        "Run `python -m bioner_ui.web.declarations`."
    )


def test_no_call_has_an_untyped_reply():
    for calls in TABS.values():
        for call in calls:
            reply = typing.get_type_hints(call)["return"]
            assert "Any" not in str(reply) or call.__name__ == "advance", call


def test_the_bundled_records_fit_their_replies():
    owner = Caller(Hosting())
    for listing in architectures.overview(owner).runs:
        assert architectures.open_run(owner, listing.id).trained
    for listing in run_calls.overview(owner).runs:
        last = run_calls.open_run(owner, listing.id).rows[-1]
        assert run_calls.open_episode(owner, listing.id, last.step, last.place).query
    assert run_calls.results(owner).protocol.hgda_minus["Uniform weights"]
    assert to_jsonable_python(job_calls.recorded_job(owner))["jobs"][0]["status"] == "done"
