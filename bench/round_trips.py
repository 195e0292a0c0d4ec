"""A loopback proxy that counts how often its clients wait for a server."""

import select
import socket
import threading
from collections.abc import Callable
from contextlib import suppress


class Proxy:
    def __init__(self, server_port: int) -> None:
        self.server_port = server_port
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port: int = self.listener.getsockname()[1]
        self.trips = 0
        self.lock = threading.Lock()
        threading.Thread(target=self.serve, daemon=True).start()

    def round_trips(self, work: Callable[[], object]) -> int:
        """How often an answer followed a request during `work`, over all its connections."""
        before = self.trips
        work()
        return self.trips - before

    def serve(self) -> None:
        while True:
            client, _ = self.listener.accept()
            threading.Thread(target=self.relay, args=[client], daemon=True).start()

    def relay(self, client: socket.socket) -> None:
        with client, socket.create_connection(("127.0.0.1", self.server_port)) as server, suppress(OSError):
            for end in (client, server):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            is_waiting = False
            while True:
                ready, _, _ = select.select([client, server], [], [])
                is_request = client in ready
                source, target = (client, server) if is_request else (server, client)
                if not (chunk := source.recv(1 << 16)):
                    return
                with self.lock:
                    self.trips += is_waiting and not is_request
                is_waiting = is_request
                target.sendall(chunk)
