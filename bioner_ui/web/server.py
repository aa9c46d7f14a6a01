"""Putting the tabs together, and serving them."""

import gc
import os
import sys
from pathlib import Path
from typing import Any

import gradio as gr
from starlette.middleware import Middleware
from starlette.responses import Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

from bioner_core import paths
from bioner_core.limits import Limits
from bioner_ui.web.account import account_line
from bioner_ui.web.architectures.tab import architectures_tab
from bioner_ui.web.background_tasks import background_tasks, settle_on_zero_gpu
from bioner_ui.web.curate.tab import curate_tab
from bioner_ui.web.explore.tab import explore_tab
from bioner_ui.web.files import DOWNLOAD_ROUTE, serve_download
from bioner_ui.web.gate import Gate
from bioner_ui.web.hardness.tab import hardness_tab
from bioner_ui.web.hosting.mode import Hosting
from bioner_ui.web.page import STATIC_ROUTE, imported
from bioner_ui.web.rest.routes import REST_ROUTE, rest_app
from bioner_ui.web.rest.tools import add_endpoints
from bioner_ui.web.tag.tab import tag_tab
from bioner_ui.web.train.tab import train_tab
from bioner_ui.web.zero_shot.tab import zero_shot_tab

_STYLES = (
    "app.css",
    "controls.css",
    "sources.css",
    "curate/views.css",
    "curate/workbench.css",
    "curate/team/team.css",
    "paper.css",
    "explore/tab.css",
    "zero_shot/tab.css",
    "train/tab.css",
    "hardness/tab.css",
    "architectures/tab.css",
)
_HEADER = f"""<header class="masthead"><h1>BioNER Workbench</h1>
<p>Find biomedical entities in text, and curate them.</p>
<a href="{REST_ROUTE[1:]}/docs" target="_blank">API</a></header>"""
_THEME = gr.themes.Default(
    primary_hue="indigo",
    neutral_hue="slate",
    # Gradio's semibold file lacks most Latin letters.
    font=[gr.themes.LocalFont("IBM Plex Sans", weights=(400, 700)), "system-ui", "sans-serif"],
).set(
    button_primary_background_fill="*primary_600",
    button_primary_background_fill_hover="*primary_700",
    # Gradio's own are too faint for WCAG on a tinted or dark ground.
    body_text_color_subdued="#586679",
    body_text_color_subdued_dark="#a6b3c6",
)
_DAY_SECONDS = 86_400
# A session holds one open page's results. Gradio would keep 10,000 of them.
_KEPT_SESSIONS = 300
_QUEUE_POLL_SECONDS = 0.01


class _Scripts(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        # After an upgrade, a browser must not mix its old scripts with the new server.
        response.headers["cache-control"] = "no-cache"
        if path.endswith(".js"):
            # Windows may have .js registered as plain text, which browsers refuse to run.
            response.headers["content-type"] = "text/javascript; charset=utf-8"
        return response


def build_app(hosting: Hosting) -> gr.Blocks:
    # After every event, Gradio would summarise the last 10,000 for a page that is switched off.
    os.environ.setdefault("GRADIO_ANALYTICS_CACHE_FREQUENCY", str(sys.maxsize))
    os.environ.setdefault("GRADIO_ANALYTICS_MAX_EVENTS", "100")
    # Gradio keeps a copy of every upload. They go after a day, and when the server stops.
    with gr.Blocks(
        title="BioNER Workbench",
        analytics_enabled=False,
        fill_width=True,
        delete_cache=(_DAY_SECONDS // 24, _DAY_SECONDS),
    ) as app:
        gr.HTML(_HEADER, apply_default_css=False, js_on_load=None)
        if hosting.snapshots or not hosting.is_personal:
            account_line()
        if hosting.logins == "hub":
            # Gradio adds its routes for OAuth only to an app that has one.
            gr.LoginButton(visible=False)
        with gr.Tabs() as tabs:
            with _tab("Tag") as first:
                tag_tab(app, first)
            with _tab("Curate"):
                curate_tab()
            with _tab("Explore"):
                explore_tab()
            with _tab("Zero-shot"):
                zero_shot_tab()
            with _tab("Hardness"):
                hardness_tab()
            with _tab("Architectures"):
                architectures_tab()
            with _tab("Train"):
                train_tab()
        add_endpoints()
        reopen = f"async () => (await {imported('open_tab.js')}).reopen()"
        app.load(None, outputs=tabs, js=reopen, api_visibility="private")
    # Gradio would look at its queue every millisecond, which takes a twentieth of a core.
    app._queue.sleep_when_free = _QUEUE_POLL_SECONDS
    built: gr.Blocks = app
    return built


def _tab(name: str) -> gr.Tab:
    tab = gr.Tab(name, id=name)
    remember = f"async () => (await {imported('open_tab.js')}).remember('{name}')"
    tab.select(None, js=remember, api_visibility="private")
    return tab


def extra_routes() -> list[BaseRoute]:
    return [
        Mount(STATIC_ROUTE, _Scripts(directory=Path(__file__).parent / "static")),
        Mount("/bioner/plotly", _Scripts(packages=[("plotly", "package_data")])),
        Route(DOWNLOAD_ROUTE, serve_download),
        Mount(REST_ROUTE, rest_app()),
    ]


def launch(
    *,
    host: str | None = None,
    port: int | None = None,
    open_browser: bool = False,
    public: bool = False,
) -> None:
    settle_on_zero_gpu()
    hosting = Hosting.from_environment(public=public)
    host = hosting.checked_host(host)
    with background_tasks(hosting):
        _serve(hosting, server_name=host, server_port=port, inbrowser=open_browser)


def _serve(hosting: Hosting, **address: Any) -> None:
    links = [f'<link rel="stylesheet" href="{STATIC_ROUTE[1:]}/{name}">' for name in _STYLES]
    mention_style = paths.bundled("assets/mentions.css").read_text(encoding="utf-8")
    app = build_app(hosting)
    # What exists by now lasts for good. Looking through it would pause every request for 0.15 s.
    gc.freeze()
    app.launch(
        **address,
        theme=_THEME,
        head="".join([f"<style>{mention_style}</style>", *links]),
        max_file_size=Limits.from_environment().upload_bytes,
        # It would copy users' text into the browser's storage.
        run_history=False,
        # On Kaggle, Colab and SageMaker, Gradio would open a public link with the owner's rights.
        share=False,
        ssr_mode=False,
        mcp_server=True,
        enable_monitoring=False,
        state_session_capacity=_KEPT_SESSIONS,
        footer_links=["settings"],
        app_kwargs={"routes": extra_routes(), "middleware": [Middleware(Gate, hosting)]},
    )
