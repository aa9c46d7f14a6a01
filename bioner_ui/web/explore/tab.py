from bioner_ui.web import long_work
from bioner_ui.web.calls import Calls, router
from bioner_ui.web.explore import finding_calls, source_calls
from bioner_ui.web.page import scripted

CALLS: Calls = [*source_calls.CALLS, *finding_calls.CALLS, long_work.advance]


def explore_tab() -> None:
    scripted("explore/main.js", server_functions=[router(CALLS)], elem_id="explore")
