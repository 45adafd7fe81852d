"""What holds for every request: the Host and Origin checks, and the headers that restrain a browser."""

from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ms4_es.web.site import Site

POLICY = (
    "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'"
)
HEADERS = {
    "Content-Security-Policy": POLICY,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class SecurityHeaders:
    def __init__(self, app: ASGIApp, site: Site) -> None:
        self._app, self._site = app, site
        self._headers = HEADERS | ({"Strict-Transport-Security": "max-age=31536000"} if site.secure else {})

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(self._headers)
            await send(message)

        refusal = self._refusal(scope) if scope["type"] == "http" else None
        if scope.get("method") == "HEAD" and scope["path"] != "/sign-in":  # which would use up the one-time link
            scope = {**scope, "method": "GET"}  # the server leaves the body out
        await (refusal or self._app)(scope, receive, send_with_headers)

    def _refusal(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        host, origin = headers.get("host", ""), headers.get("origin")
        if not self._site.answers_to(host):
            return PlainTextResponse(
                "This server does not answer to that name. Use the address that it was set up with.", 400
            )
        ours = (None, self._site.url, f"{urlsplit(self._site.url).scheme}://{host}")
        if scope["method"] not in ("GET", "HEAD") and origin not in ours:
            return PlainTextResponse("That was sent from another site, so nothing was done. Use this site's form.", 403)
        return None
