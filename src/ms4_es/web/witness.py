"""A witness over HTTP. Anyone may call it, so no request can hold more than a little memory or time."""

import asyncio
from collections.abc import Callable

from fastapi import FastAPI, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import Response
from starlette.requests import ClientDisconnect

from ms4_es.errors import LedgerError
from ms4_es.integrity.witnesses.witness import MOST_REQUEST, Reply, Witness

PATIENCE = 15  # seconds, for a request's body
_CLOSE = {"Connection": "close"}


def application(witness: Witness, tell: Callable[[str], None]) -> FastAPI:
    app = FastAPI(openapi_url=None, redirect_slashes=False)

    async def answer(act: Callable[[], Reply]) -> Response:
        try:
            reply = await run_in_threadpool(act)
        except (LedgerError, OSError) as error:
            reply = Reply(503, "This witness can't use its records just now.\n", alarm=str(error))
        if reply.alarm:
            tell(f"Refused: {reply.alarm}")
        return Response(reply.text, reply.status, {"Content-Type": reply.media_type})

    @app.post("/add-checkpoint")
    async def add_checkpoint(request: Request) -> Response:
        body = b""
        try:
            async with asyncio.timeout(PATIENCE):
                async for chunk in request.stream():
                    if len(body := body + chunk) > MOST_REQUEST:
                        return Response(f"A request is at most {MOST_REQUEST:,} bytes.\n", 413, _CLOSE, "text/plain")
        except (TimeoutError, ClientDisconnect):
            return Response("The request did not arrive in time.\n", 408, _CLOSE, "text/plain")
        return await answer(lambda: witness.add_checkpoint(body))

    @app.get("/{origin_hash}/checkpoint")
    async def checkpoint(origin_hash: str) -> Response:
        return await answer(lambda: witness.latest(origin_hash))

    @app.get("/")
    async def about() -> Response:
        return Response(f"A C2SP witness. Its key:\n{witness.signer.verifier_key}\n", media_type="text/plain")

    return app
