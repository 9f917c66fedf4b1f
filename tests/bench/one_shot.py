"""Commands that run once. Each measurement yields (work, column, figure)."""

import json
import subprocess
import time
from collections import defaultdict
from statistics import median

from agents import CONSUL_SYNC
from proxy import CountingProxy
from rig import Consul, Nomad, clean_environment, definition_file, job_file, ours, peak_mebibytes, run_quietly, send_raw, timed

PLAN_BENCH = CONSUL_SYNC.parent / "tests" / "bench" / "plan-bench"
LISTS = [("GET", "/v1/agent/services", ""), ("GET", "/v1/agent/checks", "")]


def duration(seconds):
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.0f} ms" if seconds >= 0.01 else f"{seconds * 1000:.1f} ms"


def in_rotation(contenders, rounds):
    """Each contender once a round, with another one first each time."""
    names = list(contenders)
    return (names[(first + step) % len(names)] for first in range(rounds) for step in range(len(names)))


def registrations(job):
    rendered = subprocess.check_output(ours("render", job), env=clean_environment())
    return [("PUT", "/v1/agent/service/register", json.dumps(body, separators=(",", ":"))) for body in json.loads(rendered)["services"]]


def commands(lab, count):
    job, definitions = lab.write("job.hcl", job_file(count)), lab.write("services.json", definition_file(count))
    return job, {"ours": lambda address: ours("apply", job, "--http-addr", address),
                 "cli": lambda address: ["consul", "services", "register", "-http-addr", address, definitions]}


def requests_made(consul, command):
    proxy = CountingProxy(consul.port)
    run_quietly(command(proxy.address))
    return f"{len(proxy.since(0, 'GET'))} reads, {len(proxy.since(0, 'PUT')):,} writes"


def bulk_apply(lab, _with_nomad):
    job, programs = commands(lab, 1000)
    writes = registrations(job)
    new, unchanged = defaultdict(list), defaultdict(list)
    for name in in_rotation([*programs, "floor"], 5):
        with Consul(lab) as consul:
            if name == "floor":
                new[name].append(send_raw(consul.port, LISTS + writes))
                unchanged[name] += [send_raw(consul.port, LISTS) for _ in range(3)]
            else:
                new[name].append(timed(programs[name](consul.address)))
                unchanged[name] += [timed(programs[name](consul.address)) for _ in range(3 if name == "ours" else 1)]
    for work, times in (("`apply` 1,000 new", new), ("`apply` 1,000 unchanged", unchanged)):
        for name, seconds in times.items():
            yield work, name, duration(median(seconds))
    for name, command in programs.items():
        with Consul(lab) as consul:
            yield "`apply` 1,000 new", name, requests_made(consul, command)
            yield "`apply` 1,000 unchanged", name, requests_made(consul, command)


def nomad_fill(lab, with_nomad):
    """Nomad needs the proxy, so it is set against the floor through the same proxy."""
    if not with_nomad:
        return
    writes = registrations(lab.write("job.hcl", job_file(1000)))
    times = defaultdict(list)
    for name in in_rotation(["nomad", "floor"], 3):
        with Consul(lab) as consul:
            if name == "floor":
                times[name].append(send_raw(CountingProxy(consul.port).port, writes))
                continue
            with Nomad(lab, consul) as nomad:
                nomad.start({"bench": job_file(1000)})
                while len(sent := nomad.proxy.since(0, "PUT")) < 1000 and nomad.process.poll() is None:
                    time.sleep(0.5)
                times[name].append(sent[999].at - sent[0].at)
    yield "`apply` 1,000 new", "nomad", f"{median(times['nomad']) / median(times['floor']):.2f}x the floor"


def single_apply(lab, _with_nomad):
    job, programs = commands(lab, 1)
    writes = registrations(job)
    times = defaultdict(list)
    with Consul(lab) as consul:
        for name in in_rotation([*programs, "floor"], 31):
            times[name].append(send_raw(consul.port, LISTS + writes) if name == "floor" else timed(programs[name](consul.address)))
            for service in consul.call("/v1/agent/services"):
                consul.ask("PUT", f"/v1/agent/service/deregister/{service}")
        for name, seconds in times.items():
            yield "`apply` 1, whole process", name, duration(median(seconds))
        for name, command in programs.items():
            yield "`apply` 1, whole process", name, f"{peak_mebibytes(command(consul.address)):.0f} MiB"


def render(lab, with_nomad):
    job = lab.write("job.hcl", job_file(1000))
    programs = {"ours": ours("render", job)} | ({"nomad": ["nomad", "job", "run", "-output", job]} if with_nomad else {})
    times = defaultdict(list)
    for name in in_rotation(programs, 15):
        times[name].append(timed(programs[name]))
    for name, seconds in times.items():
        yield "`render` 1,000", name, duration(median(seconds))


def scaling(lab, _with_nomad):
    """Per service. For `render` that is over what an empty job costs."""
    counts = (1000, 10000)
    renders = {count: ours("render", lab.write(f"job-{count}.hcl", job_file(count))) for count in (0, *counts)}
    rendering, planning = defaultdict(list), defaultdict(list)
    for count in in_rotation(renders, 21):
        rendering[count].append(timed(renders[count]))
        if count:
            planning[count].append([float(figure) for figure in subprocess.check_output([PLAN_BENCH, str(count)]).split()])

    def each(count, seconds, mebibytes):
        return f"{seconds / count * 1e6:.0f} µs, {mebibytes / count * 1024:.1f} KiB"

    for count in counts:
        yield "`render` per service, at 1,000 and 10,000", "ours", each(
            count, median(rendering[count]) - median(rendering[0]), peak_mebibytes(renders[count]) - peak_mebibytes(renders[0]))
        yield "`plan()` per service, at 1,000 and 10,000", "ours", each(count, *map(median, zip(*planning[count])))
