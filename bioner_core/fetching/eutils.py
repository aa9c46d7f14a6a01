"""Requests to NCBI's E-utilities, within their limits."""

import io
import os
import time
from collections.abc import Callable
from threading import Lock
from typing import TypeVar

from bioner_core.errors import InputError
from bioner_core.formats.source import Source
from bioner_core.limits import Limits

Answer = TypeVar("Answer")

_EUTILS = "https://eutils.ncbi.nlm.nih.gov/entrez/eutils"
_ATTEMPTS = 4
_FIRST_PAUSE_SECONDS = 1.0
_LONGEST_PAUSE_SECONDS = 30


class _Pace:
    """NCBI allows 3 requests a second from one address, or 10 with a key. All threads share it."""

    def __init__(self) -> None:
        self._lock, self._last = Lock(), 0.0

    def wait(self, *, has_key: bool) -> None:
        with self._lock:
            time.sleep(max(0.0, self._last + (0.11 if has_key else 0.35) - time.monotonic()))
            self._last = time.monotonic()


_PACE = _Pace()


def request(utility: str, form: dict[str, str], parse: Callable[[bytes], Answer]) -> Answer:
    """A busy service is asked again, and so is one whose answer makes `parse` raise."""
    # It is slow to import, and every command loads this module.
    import httpx

    address = f"{os.environ.get('BIONER_EUTILS_URL', _EUTILS).rstrip('/')}/{utility}.fcgi"
    service = "PMC" if form["db"] == "pmc" else "PubMed"
    identity = {"api_key": os.environ.get("NCBI_API_KEY"), "email": os.environ.get("NCBI_EMAIL")}
    form = form | {"retmode": "xml", "tool": "bioner-workbench"}
    form |= {name: value for name, value in identity.items() if value}
    for attempt in range(_ATTEMPTS):
        _PACE.wait(has_key="api_key" in form)
        pause = _FIRST_PAUSE_SECONDS * 2**attempt
        try:
            # POST, so that the key is in no address that an error might quote.
            response = httpx.post(address, data=form, timeout=60)
            if response.is_success:
                return parse(response.content)
            problem = f"it answered {response.status_code} {response.reason_phrase}"
            if response.status_code != 429 and not response.is_server_error:
                break
            if (asked := response.headers.get("Retry-After", "")).isdecimal():
                pause = min(int(asked), _LONGEST_PAUSE_SECONDS)
        except httpx.HTTPError as error:
            problem = str(error) or type(error).__name__
        except InputError as error:
            problem = error.problem
        if attempt + 1 < _ATTEMPTS:
            time.sleep(pause)
    else:
        raise InputError(f"{service} could not be reached ({problem}).")
    # Its own words are not quoted, since they repeat a wrong key.
    advice = " Check NCBI_API_KEY." if "api_key" in form else ""
    raise InputError(f"{service} refused the request ({problem}).{advice}")


def answer_to_source(content: bytes) -> Source:
    return Source("NCBI", io.BytesIO(content), Limits.from_environment(), lambda notice: None)
