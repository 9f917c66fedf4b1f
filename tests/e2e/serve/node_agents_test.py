"""Usage: python3 -m e2e.serve.node_agents_test PROGRAM [TEST...]

Runs the two example node agents on a real Consul. NODE_AGENT names another build of the one in C++.
"""

import contextlib
import os
import signal
import sys
import threading
from pathlib import Path

from agents import fetch, wait_for
from one_server import Scene, main

EXAMPLES = Path(__file__).resolve().parents[3] / "examples/node_agent"


class NodeAgentsTest(Scene):
    def passing(self):
        """Returns the URLs that a client gets."""
        return [f"http://{entry['Service']['Address']}:{entry['Service']['Port']}/"
                for entry in self.consul.call("/v1/health/service/web?passing")]

    @contextlib.contextmanager
    def polling(self):
        """Yields a list, to which a thread keeps adding what a client gets."""
        seen, done = [], threading.Event()

        def poll():
            while not done.wait(0.02):
                seen.append(self.passing())

        poller = threading.Thread(target=poll)
        poller.start()
        try:
            yield seen
        finally:
            done.set()
            poller.join()

    def renewal(self):
        """Returns when someone has renewed the lease."""
        def lease():
            return next(check for check in self.consul.call("/v1/agent/checks").values() if check["Name"] == "consul-sync lease")

        self.consul.call(f"/v1/agent/check/pass/{lease()['CheckID']}?note=old", None, "PUT")
        wait_for("a renewal", lambda: "is alive" in lease()["Output"])

    def try_agent(self, *command):
        state = self.lab.dir / self.owner

        def start():
            return self.lab.start(self.owner, "env", f"CONSUL_HTTP_ADDR={self.consul.url}", f"CONSUL_HTTP_TOKEN={self.token}",
                                  f"PATH={self.program.parent}:{os.environ['PATH']}", *command,
                                  EXAMPLES / "web.nomad.hcl", "127.0.0.1", state)

        def task():
            return int((state / "server.pid").read_text() or 0)

        def kill_task():
            with contextlib.suppress(OSError):
                if task():
                    os.killpg(task(), signal.SIGKILL)

        agent = start()
        self.addCleanup(kill_task)
        self.addCleanup(lambda: agent.kill())
        urls, first_task = wait_for("traffic", self.passing), task()

        with self.polling() as seen:
            agent.kill()
            agent.wait()
            agent = start()
            self.renewal()
        self.assertGreater(len(seen), 0)
        self.assertEqual([answer for answer in seen if answer != urls], [])
        self.assertEqual(task(), first_task)

        os.kill(first_task, signal.SIGSTOP)
        wait_for("check_restart", lambda: task() not in (0, first_task), 120)
        wait_for("the new task", lambda: self.passing() == urls and fetch(urls[0]))

        agent.terminate()

        def has_stopped_serving():
            try:
                return not fetch(urls[0])
            except OSError:
                return True

        wait_for("the task's end", has_stopped_serving)
        self.assertEqual(self.consul.call("/v1/agent/services"), {})
        self.assertEqual(agent.wait(60), 0)

    def test_in_cpp(self):
        self.try_agent(os.environ.get("NODE_AGENT", self.program.parent / "examples/node-agent"))

    def test_in_python(self):
        self.try_agent(sys.executable, EXAMPLES / "node_agent.py")


if __name__ == "__main__":
    main()
