"""A client on another host. It asks Consul for a service's passing instances, and connects to each."""

import contextlib
import http.client
import json
import threading
from typing import NamedTuple

from agents import wait_for
from network import on_client_host

REQUEST_ERRORS = (OSError, http.client.HTTPException)


class Visit(NamedTuple):
    """What one instance did. The tests' applications answer with their names."""

    id: str
    address: str
    port: int
    answer: str | None  # This is None unless the instance answered with the status 200.
    error: str = ""

    def __str__(self):
        return f"{self.address}:{self.port} " + (f"fails: {self.error}" if self.error else f"answers as {self.answer}")


def _connect(instance, seconds):
    service = instance["Service"]
    address, port = service["Address"] or instance["Node"]["Address"], service["Port"]
    try:
        with contextlib.closing(http.client.HTTPConnection(address, port, timeout=seconds)) as connection:
            connection.request("GET", "/")
            reply = connection.getresponse()
            if reply.status != 200:
                raise OSError(f"status {reply.status}")
            return Visit(service["ID"], address, port, reply.read().decode().strip())
    except REQUEST_ERRORS as error:
        return Visit(service["ID"], address, port, None, str(error))


class Client:
    """`agent` must have been given the node's address. An instance has `patience` seconds to answer."""

    def __init__(self, agent, patience=10):
        self._agent, self._patience = agent, patience

    def instances(self, name, query=""):
        """Returns the passing instances as Consul lists them."""
        return on_client_host(self._ask, name, query).result()[0]

    def start_visit(self, name, query=""):
        """Returns a future of one `Visit` for each passing instance."""
        return on_client_host(lambda: self._visit(name, query)[0])

    def answers(self, name, query=""):
        """Returns what each passing instance answered, or why it did not."""
        return sorted(visit.answer or str(visit) for visit in self.start_visit(name, query).result())

    def await_answers(self, name, *wanted, query=""):
        try:
            wait_for(f"{name} to answer as {wanted}", lambda: self.answers(name, query) == sorted(wanted))
        except TimeoutError as error:
            raise AssertionError(f"{error}; the client gets {self.answers(name, query)}") from None

    @contextlib.contextmanager
    def watching(self, name, query=""):
        """Visits the instances at each change in Consul, and five times a second. Yields a list of the rounds so far."""
        rounds, done = [], threading.Event()

        def watch():
            index = 0
            while not done.is_set():
                visits, index = self._visit(name, f"{query}&wait=200ms&index={index}")
                rounds.append(visits)

        watcher = on_client_host(watch)
        try:
            wait_for("the client's first round", lambda: rounds or watcher.done())
            yield rounds
        finally:
            done.set()
            watcher.result()

    def _ask(self, name, query):
        with self._agent.open(f"/v1/health/service/{name}?passing{query}", from_afar=True) as reply:
            return json.load(reply), reply.headers["X-Consul-Index"]

    def _visit(self, name, query):
        instances, index = self._ask(name, query)
        return [_connect(instance, self._patience) for instance in instances], index
