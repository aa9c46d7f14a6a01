from bioner_ui.web import long_work
from bioner_ui.web.calls import router
from bioner_ui.web.hardness import adapt_calls, run_calls, score_calls
from bioner_ui.web.page import scripted
from bioner_ui.web.train import job_calls

CALLS = [
    *run_calls.CALLS,
    *score_calls.CALLS,
    *adapt_calls.CALLS,
    *job_calls.CALLS,
    long_work.advance,
]


def hardness_tab() -> None:
    scripted("hardness/main.js", server_functions=[router(CALLS)], elem_id="hardness")
