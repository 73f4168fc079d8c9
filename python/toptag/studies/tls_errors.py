"""Keeps the death of one worker from cutting the scheduler's other connections.

Python leaves a dead connection's error in OpenSSL's queue, where the thread's next connection takes
it for its own (CPython issue 148594). That may be the study's, whose steps would all be dropped.
"""

import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


class _Socket(ssl.SSLSocket):
    @contextmanager
    def _leaving_no_error(self) -> Iterator[None]:
        try:
            yield
        except OSError as problem:
            if not isinstance(problem, ssl.SSLWantReadError | ssl.SSLWantWriteError):
                # Python has no call that empties the queue, but a new connection object does.
                context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
                context.wrap_bio(ssl.MemoryBIO(), ssl.MemoryBIO(), server_side=True)
            raise

    def do_handshake(self, *arguments: Any, **options: Any) -> None:
        with self._leaving_no_error():
            super().do_handshake(*arguments, **options)

    def read(self, *arguments: Any, **options: Any) -> bytes:
        with self._leaving_no_error():
            return super().read(*arguments, **options)

    def send(self, *arguments: Any, **options: Any) -> int:
        with self._leaving_no_error():
            return super().send(*arguments, **options)


@contextmanager
def separate_tls_errors() -> Iterator[None]:
    """For the connections that open meanwhile."""
    before, ssl.SSLContext.sslsocket_class = ssl.SSLContext.sslsocket_class, _Socket
    try:
        yield
    finally:
        ssl.SSLContext.sslsocket_class = before
