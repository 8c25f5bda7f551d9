"""Machines with links of limited rate, as network namespaces. Needs Linux, root, `ip` and `tc`.

Every interface is made inside a new namespace, so the machine's own network is not touched.
"""

import os
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

DRIVER_ADDRESS, DRIVER_LINK = "10.77.0.1", "switch"


def _run(line: str) -> None:
    subprocess.run(line.split(), check=True)


@contextmanager
def machines(workers: int, megabits: int) -> Iterator[list[str]]:
    """The namespaces of a driver and its workers. Worker n hangs on the driver's `port{n}`."""
    driver, *others = names = [f"wordvane-{os.getpid()}-{n}" for n in range(workers + 1)]
    limit = f"root tbf rate {megabits}mbit burst 256kb latency 50ms"
    with ExitStack() as stack:
        for name in names:
            _run(f"ip netns add {name}")
            stack.callback(_run, f"ip netns delete {name}")
            _run(f"ip -n {name} link set lo up")
        _run(f"ip -n {driver} link add {DRIVER_LINK} up type bridge")
        _run(f"ip -n {driver} address add {DRIVER_ADDRESS}/24 dev {DRIVER_LINK}")
        for n, name in enumerate(others):
            _run(f"ip -n {driver} link add port{n} type veth peer name eth0 netns {name}")
            _run(f"ip -n {driver} link set port{n} master {DRIVER_LINK} up")
            _run(f"ip -n {name} address add 10.77.0.{n + 2}/24 dev eth0")
            _run(f"ip -n {name} link set eth0 up")
            _run(f"tc -n {driver} qdisc add dev port{n} {limit}")
            _run(f"tc -n {name} qdisc add dev eth0 {limit}")
        yield names
