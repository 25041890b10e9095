"""A student's page, at `?class=CODE`. It loads the canvas without Streamlit, which a phone has no need of."""

from starlette.datastructures import QueryParams
from starlette.responses import HTMLResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from knn_lab.ui.routes import FOLDER

_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<title>KNN Lab</title>
<link rel="icon" href="data:,">
<main></main>
<script type="module">
  const folder = location.pathname.replace(/\\/?$/, "/FOLDER/");
  const style = Object.assign(document.createElement("link"), { rel: "stylesheet", href: `${folder}student.css` });
  document.head.append(style);
  style.onload = () => import(`${folder}student.js`);
</script>
</html>
""".replace("FOLDER", FOLDER)


class StudentPage:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_wanted = (
            scope["type"] == "http" and scope["method"] == "GET" and "class" in QueryParams(scope["query_string"])
        )
        app = HTMLResponse(_PAGE, headers={"Cache-Control": "no-cache"}) if is_wanted else self._app
        await app(scope, receive, send)
