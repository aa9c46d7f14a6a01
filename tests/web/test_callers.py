import inspect

from starlette.routing import Route

from bioner_ui.web import account
from bioner_ui.web.architectures import tab as architectures
from bioner_ui.web.caller import Caller
from bioner_ui.web.curate import tab as curate
from bioner_ui.web.explore import tab as explore
from bioner_ui.web.hardness import tab as hardness
from bioner_ui.web.hosting.mode import Hosting
from bioner_ui.web.server import build_app, extra_routes
from bioner_ui.web.train import tab as train
from bioner_ui.web.zero_shot import tab as zero_shot


def test_every_route_identifies_its_caller():
    app = build_app(Hosting(public=True))
    events = [event.fn for event in app.fns.values() if event.fn]
    methods = (
        inspect.getattr_static(block, name) for block in app.blocks.values() for name in dir(block)
    )
    server_functions = [method for method in methods if getattr(method, "_is_server_fn", False)]
    endpoints = [route.endpoint for route in extra_routes() if isinstance(route, Route)]
    for routes in (events, server_functions, endpoints):
        assert routes
        assert [
            route
            for route in routes
            if not getattr(inspect.unwrap(route, stop=is_checked), "identifies_caller", False)
        ] == []
    assert all(
        next(iter(inspect.signature(function).parameters.values())).annotation is Caller
        for function in [
            *curate.CALLS,
            *explore.CALLS,
            *zero_shot.CALLS,
            *hardness.CALLS,
            *architectures.CALLS,
            *train.CALLS,
            *account.CALLS,
        ]
    )


def is_checked(function):
    return hasattr(function, "identifies_caller")


def test_the_page_cannot_name_a_file_that_it_did_not_upload(server, tmp_path):
    (secret := tmp_path / "secret.txt").write_text("private")
    project = server.call("create_project", name="Paths")["result"]
    answer = server.call("add_documents", project_id=project, uploads=[str(secret)])
    assert (answer["ok"], "no longer there" in answer["error"]) == (False, True)
    assert (
        "no longer exists" in server.call("summary", project_id="../projects/" + project)["error"]
    )
    assert "not valid" in server.call("save", project_id=project, edits=[{}])["error"]


def test_another_sites_page_cannot_act_as_the_owner(server):
    answer = server.call("create_project", name="Forged", headers={"sec-fetch-site": "cross-site"})
    assert answer == {"detail": "Another site's page may not use this app."}
    answer = server.call("create_project", name="Forged", headers={"host": "other.invalid"})
    assert "Open this app at localhost" in answer["detail"]
