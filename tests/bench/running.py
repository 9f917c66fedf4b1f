"""Registrars that keep running. Each measurement yields (work, column, figure)."""

import contextlib
import threading
import time
from statistics import mean, median

from agents import CONSUL_SYNC, wait_for
from one_shot import duration, registrations
from proxy import connect
from rig import Consul, Nomad, Sidecar, cpu_seconds, job_file, resident_mebibytes, send_raw

SETTLE = 3  # Seconds for the last change's hints and passes to die down.


def each_running(lab, with_nomad, jobs, count, counted=False):
    """Each registrar in turn, with the jobs registered on an agent of its own."""
    for kind in [Sidecar, Nomad] if with_nomad else [Sidecar]:
        with Consul(lab) as consul, kind(lab, consul, counted=counted) as registrar:
            registrar.start(jobs)
            consul.await_count(count)
            time.sleep(SETTLE)
            yield consul, registrar


def burst(lab, with_nomad):
    def jobs(tag):
        return {f"job{index}": job_file(1, f"job{index}", lambda _: tag) for index in range(50)}

    for consul, registrar in each_running(lab, with_nomad, jobs("v0"), 50, counted=True):
        edits = [registrar.prepare(name, job) for name, job in jobs("v1").items()]
        start = time.monotonic()
        for submit in edits:
            submit()
        wait_for("the edits", lambda: sum("v1" in tags for tags in consul.call("/v1/catalog/services").values()) == 50)
        time.sleep(SETTLE)
        proxy = registrar.proxy
        yield "50 edits in a burst", registrar.name, f"{len(proxy.since(start, 'PUT'))} writes, {len(proxy.since(start))} requests"
    yield "50 edits in a burst", "floor", "50 writes"


def repair_time(consul, service):
    start = time.monotonic()
    consul.ask("PUT", f"/v1/agent/service/deregister/{service}")
    return consul.moment_it_has(service) - start


def repairs(consul, registrar):
    service = consul.id_of("bench-7")
    pauses = [SETTLE] * 7
    if registrar.name == "nomad":
        repair_time(consul, service)  # Its 30-second cycle begins here, and the samples are spread over it.
        pauses = [5, 15, 25]
    return duration(median(time.sleep(pause) or repair_time(consul, service) for pause in pauses))


def among_ten(lab, with_nomad):
    for consul, registrar in each_running(lab, with_nomad, {"bench": job_file(10)}, 10):
        yield "Repair among 10", registrar.name, repairs(consul, registrar)
        waits = []
        for outage in (0, 1, 2, 4, 8) if registrar.name == "ours" else (0, 2, 8):
            service = consul.id_of("bench-0")
            consul.kill()
            time.sleep(outage)
            consul.start()
            waits.append(time_until_first_write(consul))
            consul.moment_it_has(service)
            wait_for("the catalog", lambda: consul.call("/v1/catalog/service/bench-0"))
            time.sleep(SETTLE)
        yield "Agent back empty, until the first write", registrar.name, f"{duration(min(waits))} to {duration(max(waits))}"


def time_until_first_write(consul):
    listening = None
    while not listening or consul.ask("GET", "/v1/agent/services")[1].strip() == "{}":
        with contextlib.suppress(OSError), connect(consul.port):
            listening = listening or time.monotonic()
        time.sleep(0.005)
    return time.monotonic() - listening


def among_a_thousand(lab, with_nomad):
    for consul, registrar in each_running(lab, with_nomad, {"bench": job_file(1000)}, 1000):
        service, times = consul.id_of("bench-500"), []
        for edit in range(7):
            submit = registrar.prepare("bench", job_file(1000, tag=lambda index: f"edit-{edit}" if index == 500 else "v0"))
            time.sleep(SETTLE)
            start = time.monotonic()
            submit()
            times.append(consul.moment_it_has(service, f"edit-{edit}") - start)
        yield "One edit in a file of 1,000, until the agent has it", registrar.name, duration(median(times))
        yield "Repair among 1,000", registrar.name, repairs(consul, registrar)
        yield "Resident with 1,000", registrar.name, f"{resident_mebibytes(registrar.process):.1f} MiB"
        if registrar.name == "ours":
            yield "Others' checks flap 50 times a second", "ours", under_flapping(consul, registrar)
            write = registrations(lab.write("job.hcl", job_file(1)))
            floor = [time.sleep(SETTLE) or send_raw(consul.port, write) for _ in range(7)]  # After a pause, like each edit.
            yield "One edit in a file of 1,000, until the agent has it", "floor", duration(median(floor))


def a_file_each(count):
    return {f"job{index}": job_file(1, f"job{index}") for index in range(count)}


def edit_one_file(consul, sidecar, service, tag):
    """Returns the seconds until the agent has the edit."""
    submit, start = sidecar.prepare("job50", job_file(1, "job50", lambda _: tag)), time.monotonic()
    submit()
    return consul.moment_it_has(service, tag) - start


def edit_among_files(lab, _with_nomad):
    work = "One edit among 1,000 files, until the agent has it"
    for consul, sidecar in each_running(lab, False, a_file_each(1000), 1000):
        service, write = consul.id_of("job50-0"), registrations(lab.write("job.hcl", job_file(1)))
        ours, floor = [], []
        for turn in range(9):
            ours.append(edit_one_file(consul, sidecar, service, f"edit-{turn}"))
            time.sleep(SETTLE)
            floor.append(send_raw(consul.port, write))
            time.sleep(SETTLE)
        yield work, "ours", duration(median(ours))
        yield work, "floor", duration(median(floor))


@contextlib.contextmanager
def on_fake_agent(lab, jobs, count):
    """Yields the agent, the sidecar and the registered services. The real agent is too slow for these many writes."""
    fake = Consul(lab)
    fake.process = lab.start("fake", CONSUL_SYNC.with_name("consul-sync-fake-agent"), "--listen", fake.address)
    with contextlib.ExitStack() as stack:
        stack.callback(fake.kill)
        sidecar = stack.enter_context(Sidecar(lab, fake))
        sidecar.start(jobs)

        def all_services():
            time.sleep(SETTLE)  # The agent takes no write while it makes a list.
            listed = fake.call("/v1/agent/services")
            return len(listed) == count and listed

        yield fake, sidecar, wait_for("the services", all_services, 300)


def cpu_of_an_edit(lab, _with_nomad):
    """With many services, one list follows several edits. The median leaves that list out, and the mean does not."""
    for count in (100, 10000):
        with on_fake_agent(lab, a_file_each(count), count) as (fake, sidecar, services):
            service = next(id for id, listed in services.items() if listed["Service"] == "job50-0")
            time.sleep(SETTLE)
            spent = []
            for turn in range(5):
                before = cpu_seconds(sidecar.process)
                edit_one_file(fake, sidecar, service, f"edit-{turn}")
                time.sleep(SETTLE + 2)
                spent.append(cpu_seconds(sidecar.process) - before)
        yield "Our CPU for one edit, among 100 and 10,000 files", "ours", f"{duration(median(spent))} (mean {duration(mean(spent))})"


def under_flapping(consul, sidecar):
    consul.ask("PUT", "/v1/agent/service/register", '{"Name":"other","Check":{"TTL":"1h"}}')
    flaps, start, spent = 1000, time.monotonic(), cpu_seconds(sidecar.process)

    def flap():
        for turn in range(flaps):
            consul.ask("PUT", f"/v1/agent/check/{'pass' if turn % 2 else 'fail'}/service:other")
            time.sleep(max(0, start + (turn + 1) / 50 - time.monotonic()))

    flapper = threading.Thread(target=flap)
    flapper.start()
    service = consul.id_of("bench-7")
    slowest = max(time.sleep(3.1) or repair_time(consul, service) for _ in range(5))
    flapper.join()
    seconds = time.monotonic() - start
    share = (cpu_seconds(sidecar.process) - spent) / seconds
    return f"{share:.1%} of a core, slowest repair {duration(slowest)} ({flaps / seconds:.0f} flaps a second reached)"


def idle(lab, with_nomad):
    minutes = 2  # Our longest cycle.
    for _, registrar in each_running(lab, with_nomad, {"bench": job_file(1000)}, 1000, counted=True):
        start, spent = time.monotonic(), cpu_seconds(registrar.process)
        time.sleep(minutes * 60)
        exchanges = registrar.proxy.since(start)
        share = (cpu_seconds(registrar.process) - spent) / (minutes * 60)
        yield ("An idle minute with 1,000", registrar.name,
               f"{sum(exchange.size for exchange in exchanges) / minutes / 1000:.0f} kB, {len(exchanges) / minutes:.1f} requests, {share:.2%} of a core")


def endurance(lab, _with_nomad):
    with on_fake_agent(lab, {"bench": job_file(1000)}, 1000) as (fake, sidecar, services):
        last = max(services)
        sizes = []
        for thousands in range(1, 101):
            sidecar.prepare("bench", job_file(1000, tag=lambda _: f"round-{thousands}."))()
            fake.moment_it_has(last, f"round-{thousands}.")  # Services are written in order of ID.
            if thousands in (10, 40, 70, 100):
                time.sleep(SETTLE)
                sizes.append(f"{resident_mebibytes(sidecar.process):.1f}")
    yield "Resident after 10, 40, 70 and 100 thousand edits", "ours", f"{', '.join(sizes)} MiB"


def watch_cost(lab, _with_nomad):
    """What one drift watch costs the Consul that answers it, with 20 services on the node."""
    with Consul(lab) as consul:
        send_raw(consul.port, registrations(lab.write("job.hcl", job_file(20))))
        watches = ["/v1/catalog/node-services/bench?stale&filter=ID==%22%22", "/v1/health/node/bench?stale&filter=CheckID==%22%22"] * 1000
        spent = cpu_seconds(consul.process)
        send_raw(consul.port, [("GET", watch, "") for watch in watches])
        yield "Consul's cost of one watch", "ours", f"{(cpu_seconds(consul.process) - spent) / len(watches) * 1000:.2f} ms of CPU to answer"
        before = resident_mebibytes(consul.process)
        with contextlib.ExitStack() as held:
            for watch in watches:
                held.enter_context(connect(consul.port)).sendall(f"GET {watch}&index=999999&wait=25s HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
            time.sleep(SETTLE)
            yield "Consul's cost of one watch", "ours", f"{(resident_mebibytes(consul.process) - before) / len(watches) * 1024:.0f} KiB to hold"
