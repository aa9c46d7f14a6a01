"""Setting up a team, and working as one of its members."""

from uuid import uuid4

from bioner_core.curation.access import Person
from bioner_core.curation.edits import Edit, save_edit
from bioner_core.curation.relations import RelationChange, RelationKey
from bioner_core.curation.team.assignments import Sharing, share_out
from bioner_core.curation.team.members import add_member
from bioner_core.curation.workspace import Workspace
from tests.curation.helpers import decide, finish


def seated(project, name, desk="own"):
    """The project as a member who is no administrator opens it."""
    workspace = Workspace(project.path.parents[1], Person(name, is_administrator=False))
    return workspace.project(project.id, desk=desk, needs="curator")


def gold_of(project):
    return Workspace(project.path.parents[1]).project(project.id)


def share(project, *curators, each=None, **options):
    """Adds the curators, and the reviewer `rita`. By default, all get every document."""
    for name in curators:
        add_member(project, name, "curator")
    add_member(project, "rita", "reviewer")
    return share_out(project, Sharing(curators=curators, each=each or len(curators), **options))


def relate(project, document, head, tail, kind="treats", status="accepted"):
    text = project.text(document)
    head, tail = ((text.index(end), text.index(end) + len(end)) for end in (head, tail))
    link = RelationKey(head=head, tail=tail, type=kind)
    change = RelationChange(link=link, before=None, after=status)
    save_edit(project, Edit(name=uuid4().hex, document=document, links=[change], insist=True))


def annotate(project, name, document, *entities, relations=(), **values):
    """Marks each (string, type), and finishes the document."""
    with seated(project, name) as desk:
        for entity in entities:
            decide(desk, document, *entity, **values)
        for relation in relations:
            relate(desk, document, *relation)
        finish(desk, document, seconds=30)


def reopen(project, document):
    save_edit(project, Edit(name=uuid4().hex, document=document, finished=False))
