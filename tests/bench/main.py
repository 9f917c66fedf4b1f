"""Runs the measurements, and prints their figures as one Markdown table."""

import argparse
import os
import re
import resource
import shutil
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import cluster_status
import containers
import embedded
import external_services
import one_shot
import probes
import running
from agents import Lab
from engines import EngineUnavailable, isolate

MEASUREMENTS = {measure.__name__: measure for measure in (
    one_shot.bulk_apply, one_shot.nomad_fill, one_shot.single_apply, one_shot.render, one_shot.scaling,
    running.watch_cost, running.burst, running.among_ten, running.among_a_thousand, running.edit_among_files,
    running.cpu_of_an_edit, running.endurance, running.idle, embedded.serve_set,
    cluster_status.cluster_status, containers.containers,
    external_services.external_apply, probes.probe_cost, probes.probe_lateness)}
COLUMNS = {"ours": "consul-sync", "cli": "`consul services register`", "nomad": "Nomad", "floor": "Floor"}


def setting(with_nomad):
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    programs = ["consul", "nomad"] if with_nomad else ["consul"]
    versions = [subprocess.check_output([program, "version"], text=True).splitlines()[0] for program in programs]
    return f"{os.cpu_count()} cores ({processor[1] if processor else os.uname().machine}); {', '.join(versions)}"


def main():
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=MEASUREMENTS, default=MEASUREMENTS, metavar="NAME", help=", ".join(MEASUREMENTS))
    parser.add_argument("--no-nomad", action="store_true", help="leave Nomad out even if it is on PATH")
    arguments = parser.parse_args()
    with_nomad = not arguments.no_nomad and bool(shutil.which("nomad"))
    try:
        isolate()  # This starts the program again, so it comes before any measurement.
    except EngineUnavailable as reason:
        if with_nomad:
            print(f"Nomad is left out, because it runs only on a private network: {reason}", file=sys.stderr)
        with_nomad = False
    os.environ["CHECKPOINT_DISABLE"] = "1"
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)

    table = defaultdict(lambda: defaultdict(list))
    with Lab("consul", "time") as lab:
        for name in arguments.only:
            for work, column, figure in MEASUREMENTS[name](lab, with_nomad):
                print(f"{work}: {column}: {figure}", file=sys.stderr)
                table[work][column].append(figure)

    print(f"{setting(with_nomad)}\n\n| Work | {' | '.join(COLUMNS.values())} |\n{'|---' * (len(COLUMNS) + 1)}|")
    for work, cells in table.items():
        print(f"| {work} | {' | '.join('; '.join(cells[column]) for column in COLUMNS)} |")


if __name__ == "__main__":
    main()
