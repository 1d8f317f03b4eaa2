"""One JSON request, within limits, that knows whether a failure may still have arrived."""

import ipaddress
import json
import time
from collections.abc import Mapping
from typing import Any, NamedTuple

import httpx

from backend.core.errors import CockpitError
from backend.core.text import one_line

MAX_RESPONSE_BYTES = 1 << 20

_NEVER_LEFT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError)


class NotReached(CockpitError):
    """Nothing was sent."""


class NoAnswer(CockpitError):
    """The request may have arrived, and been carried out."""


class Response(NamedTuple):
    status: int
    body: dict[str, Any]
    """Empty unless it was a JSON object."""
    text: str

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

    def __str__(self) -> str:
        return f"HTTP {self.status} {one_line(self.text)[:200]}".strip()


def request(
    url: str, token: str, seconds: float, body: Mapping[str, Any] | None = None
) -> Response:
    """POST ``body``, or GET without one. Redirects are not followed, so the token stays put."""
    target = _checked(url, token)
    deadline, received = time.monotonic() + seconds, bytearray()
    try:
        with httpx.stream(
            "GET" if body is None else "POST",
            target,
            json=body,
            headers={"Authorization": f"Bearer {token}"} if token else {},
            timeout=seconds,
            trust_env=not _is_loopback(target.host),
        ) as response:
            for chunk in response.iter_bytes():
                received += chunk
                if len(received) > MAX_RESPONSE_BYTES:
                    raise NoAnswer(f"the answer of {target.host} is larger than 1 MB")
                if time.monotonic() > deadline:
                    raise httpx.ReadTimeout("timed out")
    except _NEVER_LEFT as error:
        raise NotReached(f"cannot reach {target.host}: {error}") from None
    except httpx.HTTPError as error:
        raise NoAnswer(f"no answer from {target.host}: {_without(token, str(error))}") from None
    text = received.decode(errors="replace")
    try:
        parsed = json.loads(text)
    except ValueError, RecursionError:
        parsed = None
    members = parsed if isinstance(parsed, dict) else {}
    return Response(response.status_code, members, _without(token, text))


def _checked(url: str, token: str) -> httpx.URL:
    try:
        target = httpx.URL(url)
    except httpx.InvalidURL:
        target = httpx.URL()
    if target.scheme not in ("http", "https") or not target.host:
        raise NotReached("its URL must start with https:// and name a host")
    if token and target.scheme == "http" and not _is_loopback(target.host):
        raise NotReached(f"a token is not sent to {target.host} in the clear: use https://")
    if not (token.isascii() and token.isprintable()):
        raise NotReached("its token holds a character that no token has; copy it again")
    return target


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _without(token: str, text: str) -> str:
    return text.replace(token, "***") if token else text
