import select
import socket
import ssl
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from distributed import Security

from toptag.studies.tls_errors import separate_tls_errors


def connected(security, keep):
    """The scheduler's end, and the worker's."""
    ends = socket.socketpair()
    of_worker = security.get_connection_args("worker")["ssl_context"]
    of_scheduler = security.get_listen_args("scheduler")["ssl_context"]
    with ThreadPoolExecutor(1) as thread:
        worker = thread.submit(of_worker.wrap_socket, ends[0])
        scheduler = of_scheduler.wrap_socket(ends[1], server_side=True)
    scheduler.setblocking(False)
    return keep(scheduler), keep(worker.result())


def test_a_dead_connection_leaves_the_others_alone():
    security = Security.temporary()
    with separate_tls_errors(), ExitStack() as sockets:
        (dead, killed), (healthy, worker) = (
            connected(security, sockets.enter_context) for _ in range(2)
        )
        killed.close()
        with pytest.raises((ConnectionError, ssl.SSLEOFError)):
            dead.send(b"a step")
        with pytest.raises(ssl.SSLWantReadError):
            healthy.recv(4)
        worker.send(b"done")
        select.select([healthy], [], [], 10)
        assert healthy.recv(4) == b"done"
    assert ssl.SSLContext.sslsocket_class is ssl.SSLSocket
