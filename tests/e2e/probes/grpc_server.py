"""Usage: /usr/bin/python3 grpc_server.py PLAIN_PORT TLS_PORT MUTUAL_TLS_PORT PORT_WITHOUT_HEALTH

Serves gRPC's health service with Debian's python3-grpcio. It reads ca.pem, server.pem and server.key.
"""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc
# Debian has no package of the health service's messages. These two have the same encoding.
from google.protobuf.wrappers_pb2 import Int32Value, StringValue

STATUSES = {"": 1, "shop.Ledger": 1, "a/b": 1, "x" * 300: 1, "unknown": 0, "draining": 2}


def check(request, context):
    if request.value == "hangs":
        ended = threading.Event()
        if context.add_callback(ended.set):
            ended.wait()
    if request.value == "denied":
        context.abort(grpc.StatusCode.PERMISSION_DENIED, "not for you: 100%")
    if request.value == "stops":
        return Int32Value(value=2 if Path("stop").exists() else 1)
    if request.value not in STATUSES:
        context.abort(grpc.StatusCode.NOT_FOUND, "")
    return Int32Value(value=STATUSES[request.value])


def main():
    plain, tls, mutual, without_health = (f"127.0.0.1:{port}" for port in sys.argv[1:])
    identity = [(Path("server.key").read_bytes(), Path("server.pem").read_bytes())]
    server = grpc.server(ThreadPoolExecutor(16), [grpc.method_handlers_generic_handler("grpc.health.v1.Health", {
        "Check": grpc.unary_unary_rpc_method_handler(check, StringValue.FromString, Int32Value.SerializeToString)})])
    server.add_insecure_port(plain)
    server.add_secure_port(tls, grpc.ssl_server_credentials(identity))
    server.add_secure_port(mutual, grpc.ssl_server_credentials(identity, Path("ca.pem").read_bytes(), True))
    bare = grpc.server(ThreadPoolExecutor(1))
    bare.add_insecure_port(without_health)
    bare.start()
    server.start()
    server.wait_for_termination()


if __name__ == "__main__":
    main()
