from bioner_ui.web.calls import router
from bioner_ui.web.long_work import advance
from bioner_ui.web.page import scripted
from bioner_ui.web.zero_shot import set_calls, trial_calls

CALLS = [*set_calls.CALLS, *trial_calls.CALLS, advance]


def zero_shot_tab() -> None:
    scripted("zero_shot/main.js", server_functions=[router(CALLS)], elem_id="zero-shot")
