"""An XRootD server on loopback, and a relay before it that counts requests and can fail."""

import os
import socket
import subprocess
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

# XRootD has no setting for the address that it listens on.
BIND_TO_LOOPBACK = """
#include <netinet/in.h>
#include <sys/syscall.h>
#include <unistd.h>
int bind(int socket, const struct sockaddr* address, socklen_t size) {
  if (address->sa_family == AF_INET6) return -1;
  if (address->sa_family == AF_INET)
    ((struct sockaddr_in*)address)->sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  return syscall(SYS_bind, socket, address, size);
}
"""
SETTINGS = """
all.export / r/o
oss.localroot {0}/data
all.adminpath {0}
all.pidpath {0}
xrd.network nodnr
"""


@contextmanager
def serve():
    """Gives the folder that is served as "/", and the port."""
    with tempfile.TemporaryDirectory() as name, socket.create_server(("127.0.0.1", 0)) as probe:
        home, port = Path(name), probe.getsockname()[1]
        probe.close()
        home.chmod(0o777)  # XRootD does not run as root, and becomes "nobody" instead.
        (home / "data").mkdir()
        (home / "settings").write_text(SETTINGS.format(home))
        build = ["cc", "-shared", "-fPIC", "-xc", "-", "-o", home / "loopback.so"]
        subprocess.run(build, input=BIND_TO_LOOPBACK, text=True, check=True)
        words = ["xrootd", "-I", "v4", "-p", str(port), "-c", home / "settings"]
        words += ["-R", "nobody"] if os.geteuid() == 0 else []
        environment = os.environ | {"LD_PRELOAD": str(home / "loopback.so")}
        with (
            (home / "log").open("w") as log,
            subprocess.Popen(words, stderr=log, env=environment, cwd=home) as server,
        ):
            try:
                while f":{port} initialization completed" not in (home / "log").read_text():
                    assert server.poll() is None, (home / "log").read_text()
                    time.sleep(0.05)
                yield home / "data", port
            finally:
                server.kill()


class Relay:
    """After `limit` bytes from the server it falls silent, or with `dies` closes every socket."""

    def __init__(self, port, limit=float("inf"), dies=False):
        self.requests = self.bytes = 0
        self.failed = threading.Event()
        self._port, self._limit, self._dies = port, limit, dies
        self._sockets = [socket.create_server(("127.0.0.1", 0))]
        self.url = f"root://127.0.0.1:{self._sockets[0].getsockname()[1]}/"
        threading.Thread(target=self._accept, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for each in self._sockets:
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)
            each.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                client = self._sockets[0].accept()[0]
                server = socket.create_connection(("127.0.0.1", self._port))
                self._sockets += [client, server]
                for ends in ((client, server, True), (server, client, False)):
                    threading.Thread(target=self._carry, args=ends, daemon=True).start()

    def _carry(self, source, target, is_request):
        with suppress(OSError):
            while data := source.recv(1 << 20):
                self.requests += is_request
                self.bytes += 0 if is_request else len(data)
                if self.bytes >= self._limit:
                    self.failed.set()
                    if self._dies:
                        self.__exit__()
                    return
                target.sendall(data)
