"""Gives a test a private network of two hosts, each a network namespace: the node, and a client's host.

The test itself, and every program that it starts, runs on the node. Only what goes through `on_client_host` does not.
"""

import concurrent.futures
import ctypes
import functools
import os
import shutil
import subprocess
import sys
import threading

from agents import skip

NODE_ADDRESS, CLIENT_ADDRESS = "198.51.100.1", "198.51.100.2"
_CONTAINER_ADDRESSES = "172.16.0.0/12"
_CLONE_NEWNET = 0x40000000

# In the namespaces, this variable holds the ID that the user has outside them.
_OUTER_USER = "CONSUL_SYNC_TEST_OUTER_USER"
# The PID namespace ends every process when the test ends. Bash is its first process, and reaps orphans.
# The empty /run hides the machine's own container engine and containerd.
_NAMESPACES = ["--net", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc", "bash", "-c",
               'ip link set lo up && mount -t tmpfs none /run && mount -t tmpfs none /dev/shm && "$@"; exit', "isolated"]


class NamespacesUnavailable(Exception):
    pass


def is_isolated():
    return _OUTER_USER in os.environ


def is_really_root():
    return int(os.environ.get(_OUTER_USER, os.geteuid())) == 0


def isolate():
    """Starts this program again in new namespaces, whose only network is loopback, unless it is in them already."""
    if is_isolated():
        return
    if missing := [name for name in ("ip", "unshare") if not shutil.which(name)]:
        raise NamespacesUnavailable(f"{missing[0]} is not on PATH")
    command = ["unshare", *([] if is_really_root() else ["--map-root-user"]), *_NAMESPACES]
    if subprocess.run([*command, "true"], capture_output=True, check=False).returncode:
        raise NamespacesUnavailable("this user cannot make network and PID namespaces")
    environment = {key: value for key, value in os.environ.items() if not key.lower().endswith("_proxy")}
    os.execvpe("unshare", [*command, sys.executable, *sys.orig_argv[1:]], {**environment, _OUTER_USER: str(os.geteuid())})


def set_up():
    """Makes the two hosts, or skips the test. It may start this program again, so it comes before any other work."""
    try:
        isolate()
    except NamespacesUnavailable as reason:
        skip(f"no private network can be made here, because {reason}")
    _client_threads()


def on_client_host(function, *arguments):
    """Calls the function in a thread whose sockets and child processes are on the client's host. Returns a future."""
    return _client_threads().submit(function, *arguments)


def _ip(*commands):
    subprocess.run(["ip", "-batch", "-"], input="\n".join(commands), text=True, check=True)


def _call_libc(name, *arguments):
    if getattr(ctypes.CDLL(None, use_errno=True), name)(*arguments) != 0:
        raise OSError(ctypes.get_errno(), f"{name} failed")


def _make_client_host(node_thread):
    """Moves the calling thread to a new network namespace, and returns a descriptor of that."""
    _call_libc("unshare", _CLONE_NEWNET)
    _ip("link set lo up", f"link add eth0 type veth peer name eth0 netns {node_thread}",
        f"address add {CLIENT_ADDRESS}/24 dev eth0", "link set eth0 up",
        f"route add {_CONTAINER_ADDRESSES} via {NODE_ADDRESS}")
    return os.open("/proc/thread-self/ns/net", os.O_RDONLY)


@functools.cache
def _client_threads():
    assert is_isolated(), "this changes the network, so call set_up() first"
    with concurrent.futures.ThreadPoolExecutor(1) as thread:
        namespace = thread.submit(_make_client_host, threading.get_native_id()).result()
    _ip(f"address add {NODE_ADDRESS}/24 dev eth0", "link set eth0 up", f"route add default via {CLIENT_ADDRESS}")
    return concurrent.futures.ThreadPoolExecutor(16, initializer=_call_libc, initargs=("setns", namespace, _CLONE_NEWNET))
