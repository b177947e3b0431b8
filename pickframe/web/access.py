"""The server's checks of each HTTP request: its host name, its origin and its token."""

import base64
import hashlib
import html
import ipaddress
import secrets
from http import HTTPStatus
from importlib.resources import files
from string import Template
from urllib.parse import parse_qs, urlsplit

from websockets.asyncio.server import ServerConnection
from websockets.http11 import Request, Response

from .script import script_for

_SHORTEST_TOKEN = 16


def new_token() -> str:
    """128 random bits, as text."""
    return secrets.token_urlsafe(16)


class AccessControl:
    """Answers every HTTP request. There is one page, with its script inside, and a socket at the same address."""

    def __init__(self, host: str, title: str, token: str) -> None:
        if len(token) < _SHORTEST_TOKEN:
            raise ValueError(
                f"a token of {len(token)} characters could be guessed: it needs at least {_SHORTEST_TOKEN}, "
                "such as those of secrets.token_urlsafe()"
            )
        self._token = token.encode()
        self._names = {"localhost", host.lower()}
        script = script_for("page")
        page = Template(files(__package__).joinpath("page.html").read_text("utf-8"))
        self._page = page.substitute(title=html.escape(title), script=script)
        self._script_hash = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()

    def answer(self, connection: ServerConnection, request: Request) -> Response | None:
        """The page or a refusal, or None to let a socket open."""
        path, _, query = request.path.partition("?")
        hosts, origins = request.headers.get_all("Host"), request.headers.get_all("Origin")
        is_socket = "Upgrade" in request.headers
        if len(hosts) != 1 or not self._is_own(hosts[0]):
            return connection.respond(HTTPStatus.FORBIDDEN, "Open this server by its IP address, or as localhost.\n")
        if (is_socket or origins) and origins not in ([f"http://{hosts[0]}"], [f"https://{hosts[0]}"]):
            return connection.respond(HTTPStatus.FORBIDDEN, "Other sites may not use this server.\n")
        token = parse_qs(query).get("token", [""])[0]
        if not secrets.compare_digest(token.encode(errors="replace"), self._token):
            return connection.respond(
                HTTPStatus.FORBIDDEN,
                "This address has expired, or is cut short. Open the whole address that the app printed last.\n",
            )
        if path != "/":
            return connection.respond(HTTPStatus.NOT_FOUND, "This server has only one page.\n")
        return None if is_socket else self._page_for(connection)

    def _is_own(self, host: str) -> bool:
        """DNS rebinding needs a name that someone else controls, so a bare IP address is safe, at any port."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
            if name not in self._names:
                ipaddress.ip_address(name)
        except ValueError:
            return False
        return True

    def _page_for(self, connection: ServerConnection) -> Response:
        response = connection.respond(HTTPStatus.OK, self._page)
        del response.headers["Content-Type"]
        policy = (
            f"default-src 'none'; script-src 'sha256-{self._script_hash}'; connect-src 'self'; img-src data:; "
            "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
        )
        response.headers.update(
            {
                "Content-Type": "text/html; charset=utf-8",
                "Content-Security-Policy": policy,
                "Referrer-Policy": "no-referrer",
                "Cache-Control": "no-store",
                "Cross-Origin-Resource-Policy": "same-origin",
                "X-Content-Type-Options": "nosniff",
            }
        )
        return response
