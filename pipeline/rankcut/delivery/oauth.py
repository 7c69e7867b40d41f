"""An access token for OAuth 2.0 client credentials (RFC 6749, section 4.4)."""

import json
import re
import ssl
import urllib.request
from http.client import HTTPException
from typing import Any
from urllib.parse import quote_plus, urlencode, urlsplit

from rankcut.config.email import OAuth
from rankcut.delivery.outcomes import TryEnded
from rankcut.delivery.server import Server, tls_context

LONGEST_ANSWER = 100_000  # bytes


def access_token(oauth: OAuth, server: Server) -> str:
    """A fresh token. Raises `TryEnded` if the endpoint gives none."""
    place = f"the token endpoint {urlsplit(oauth.token_url).netloc}"
    try:
        status, answer = _post(oauth, server)
    except (OSError, HTTPException, ValueError, OverflowError) as error:
        cause = error.reason if isinstance(error, urllib.error.URLError) else error
        if isinstance(cause, ssl.SSLCertVerificationError):
            raise TryEnded("failed", server.why_untrusted(place, cause)) from None
        raise TryEnded("deferred", f"{place} cannot be reached: {str(cause) or 'timed out'}") from None
    token = answer.get("access_token")
    if status == 200 and isinstance(token, str) and re.fullmatch(r"[!-~]+", token):
        return token
    reason = ": ".join(str(answer[key]) for key in ("error", "error_description") if key in answer)
    for secret in (server.secret, quote_plus(server.secret)):
        reason = reason.replace(secret, "***")
    detail = f"{place} gave no token: HTTP {status}. {' '.join(reason.split())[:300] or 'Check email.smtp.oauth'}"
    raise TryEnded("deferred" if status in (408, 429) or status >= 500 else "failed", detail)


def _post(oauth: OAuth, server: Server) -> tuple[int, dict[str, Any]]:
    """The HTTP status, and the JSON object in the answer, which is empty if there is none."""
    form = {"grant_type": "client_credentials", "client_id": oauth.client_id, "client_secret": server.secret}
    body = urlencode(form | ({"scope": oauth.scope} if oauth.scope else {})).encode()
    trust = tls_context(server.ca_file)
    trust.load_default_certs()  # the endpoint is often public when the mail server is not
    # With only these handlers, no redirect is followed and the secret never goes to a proxy in the clear.
    opener = urllib.request.OpenerDirector()
    proxies = {scheme: proxy for scheme, proxy in urllib.request.getproxies().items() if scheme == "https"}
    opener.add_handler(urllib.request.ProxyHandler(proxies))
    opener.add_handler(urllib.request.HTTPHandler())
    opener.add_handler(urllib.request.HTTPSHandler(context=trust))
    request = urllib.request.Request(oauth.token_url, body, {"Accept": "application/json"})
    with opener.open(request, timeout=server.settings.timeout) as response:
        status, content = response.status, response.read(LONGEST_ANSWER)
    try:
        answer = json.loads(content)
    except ValueError:
        return status, {}
    return status, answer if isinstance(answer, dict) else {}
