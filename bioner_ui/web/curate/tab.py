from bioner_ui.web import pubmed_calls
from bioner_ui.web.calls import router
from bioner_ui.web.curate import (
    concept_calls,
    editor_calls,
    project_calls,
    release_calls,
    review_calls,
    team_calls,
    transfer_calls,
)
from bioner_ui.web.page import scripted

CALLS = [
    *project_calls.CALLS,
    *transfer_calls.CALLS,
    *editor_calls.CALLS,
    *concept_calls.CALLS,
    *team_calls.CALLS,
    *review_calls.CALLS,
    *release_calls.CALLS,
    *pubmed_calls.CALLS,
]


def curate_tab() -> None:
    scripted("curate/main.js", server_functions=[router(CALLS)], elem_id="curate")
