import bioner_core
from bioner_core.curation import tagging
from bioner_core.curation.workspace import Workspace
from bioner_ui.web.curate import editor_calls
from tests.curation.helpers import add


def test_a_document_tagged_while_it_opens_is_not_shown_as_waiting(tiny_model, monkeypatch):
    hurry = tagging.hurry

    def hurry_and_tag(project, document):
        hurry(project, document)
        assert tagging.tag_next(project, bioner_core.load) == 1

    monkeypatch.setattr(tagging, "hurry", hurry_and_tag)
    with Workspace().create("Fevers", model=str(tiny_model)) as project:
        add(project, "We saw fever after aspirin.")
        view = editor_calls._view(project, 1)
    assert (len(view.suggestions), view.waiting) == (2, False)
