"""Tests on a real Docker Engine that is a Swarm of one node. It has no iptables, so the mesh carries no traffic."""

import json

from engines import IMAGE, SERVE, WAIT, Docker

from .scene import Scene, main


class Swarm(Docker):
    live_restore = False

    def __enter__(self):
        super().__enter__()
        self.call("POST", "/swarm/init", {"ListenAddr": "127.0.0.1:2377", "AdvertiseAddr": "127.0.0.1"})
        self.call("POST", "/networks/create", {"Name": "shop_default", "Driver": "overlay",
                                               "IPAM": {"Config": [{"Subnet": "10.78.0.0/24"}]}})
        return self

    def tasks(self):
        return [each["Id"] for each in json.loads(self.call("GET", "/containers/json"))]

    def remove_all(self):
        for service in json.loads(self.call("GET", "/services")):
            self.call("DELETE", f"/services/{service['ID']}")


class SwarmTest(Scene):
    def create_service(self, replicas):
        self.eventually("the earlier tasks to end", lambda: not self.engine.tasks())
        self.engine.call("POST", "/services/create", {
            "Name": "shop_web", "Mode": {"Replicated": {"Replicas": replicas}},
            "EndpointSpec": {"Ports": [{"TargetPort": 80, "PublishedPort": 18080}]},
            "TaskTemplate": {
                "Networks": [{"Target": "shop_default"}], "RestartPolicy": {"Condition": "none"},
                "ContainerSpec": {"Image": IMAGE, "Command": ["/bin/sh", "-c", f"trap exit TERM; {SERVE}{WAIT}"],
                                  "Labels": {"SERVICE_NAME": "web", "SERVICE_PORT": "80"}}}})
        self.eventually("the tasks", lambda: len(self.engine.tasks()) == replicas)

    def test_a_port_on_the_routing_mesh_is_one_service_for_as_long_as_the_node_has_a_task(self):
        self.start("run", *self._addresses())
        self.create_service(replicas=2)
        self.await_names("web")
        self.eventually("both tasks to serve", lambda: "no_port" not in self.command("status", "--json").stdout)
        self.assertEqual([(each["Address"], each["Port"]) for each in self.services().values()], [("", 18080)])
        first, second = self.engine.tasks()
        self.engine.tell(first, "kill")
        self.engine.run("later", HostConfig={"PublishAllPorts": True})
        self.await_names("web", "later")
        self.assert_nothing_removed()
        self.engine.remove("later")
        self.engine.tell(second, "kill")
        self.await_names(seconds=10)

    def test_a_tasks_own_address_is_not_the_one_on_the_ingress_network(self):
        self.create_service(replicas=1)
        self.assertEqual(self.command("apply", "--internal").returncode, 0)
        self.assertRegex(self.service("web")["Address"], r"^10\.78\.0\.")


if __name__ == "__main__":
    main(Swarm)
