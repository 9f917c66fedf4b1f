"""Usage: named_app.py NAME HOST PORT

An application for `exec` to run, which answers each HTTP request with NAME. A successor can listen on the same port
while this one runs. After SIGTERM it answers the connections that it has, and ends.
"""

import contextlib
import select
import signal
import socket
import sys

COMMAND = [sys.executable, "-IS", __file__]


def answer(connection, name):
    with contextlib.suppress(OSError), connection, connection.makefile("rb") as request:
        connection.settimeout(5)
        while request.readline().strip():
            pass
        connection.sendall(f"HTTP/1.1 200 OK\r\nContent-Length: {len(name)}\r\nConnection: close\r\n\r\n{name}".encode())


def main(name, host, port):
    signals, wake_up = socket.socketpair()
    wake_up.setblocking(False)
    signal.set_wakeup_fd(wake_up.fileno())
    signal.signal(signal.SIGTERM, lambda *_: None)
    with socket.create_server((host, int(port)), reuse_port=True) as listener:
        while listener in select.select([listener, signals], [], [])[0]:
            answer(listener.accept()[0], name)


if __name__ == "__main__":
    main(*sys.argv[1:])
