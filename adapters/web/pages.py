"""The pages. Each is a frame without data, which its script fills through the API."""

from collections.abc import Awaitable, Callable
from typing import get_args

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse

from adapters.exports import FORMATS
from adapters.web.run_routes import Encoding
from adapters.web.templating import modules, templates

router = APIRouter()

_PAGES = (
    ("home", "/", "Home"),
    ("prediction", "/prediction", "Prediction"),
    ("validation", "/validation", "Validation"),
    ("annotation", "/annotation", "Annotation"),
    ("openapi", "/docs", "API"),
)
_TASKS = {"prediction": "predict", "validation": "validate", "annotation": "annotate"}


def _page(name: str) -> Callable[[Request], Awaitable[HTMLResponse]]:
    async def show(request: Request) -> HTMLResponse:
        return HTMLResponse(
            templates()
            .get_template(f"{name}.html")
            .render(
                page=name,
                pages=_PAGES,
                modules=modules(f"{name}.js"),
                task=_TASKS.get(name),
                formats=FORMATS,
                encodings=get_args(Encoding),
                upload_megabytes=request.state.options.upload_megabytes,
            )
        )

    return show


for _name, _path, _ in _PAGES:
    router.add_api_route(_path, _page(_name))
    if _name in _TASKS:
        router.add_api_route(_path + "/{run}", _page(_name))
