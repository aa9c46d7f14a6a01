from bioner_ui.web.calls import router
from bioner_ui.web.page import scripted
from bioner_ui.web.train import job_calls, launch_calls, model_calls

CALLS = [*launch_calls.CALLS, *job_calls.CALLS, *model_calls.CALLS]


def train_tab() -> None:
    scripted("train/main.js", server_functions=[router(CALLS)], elem_id="train")
