"""Interleaved timing: a machine's speed drifts, so only ratios within one round mean anything."""

import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from .layer import Array
from .peers import OURS, PEERS, QuantRun, Runner, Workload

TURN_MS = 20


@dataclass
class Measurement:
    """One peer on one workload."""

    times: list[float] = field(default_factory=list)
    error: float = 0.0
    first_result_ms: float = 0.0
    # Only quant-run reports these. The memory is the workspace and the heap.
    memory_bytes: int = 0
    compile_ms: float = 0.0

    @property
    def ms(self) -> float:
        return statistics.median(self.times)

    def speedup_over(self, other: "Measurement") -> float:
        return statistics.median(b / a for a, b in zip(self.times, other.times, strict=True))


def interleave(
    runners: dict[str, Runner], rounds: int, turn_ms: int = TURN_MS
) -> dict[str, list[float]]:
    """Gives each runner a turn in each round, and returns the median time of each turn."""
    runs = {name: min(max(int(turn_ms / r.time(3)), 1), 200) for name, r in runners.items()}
    times: dict[str, list[float]] = {name: [] for name in runners}
    for _ in range(rounds):
        for name, runner in runners.items():
            # The last peer's threads fall asleep, and this one's data returns to the caches.
            time.sleep(0.004)
            runner.time(1)
            times[name].append(runner.time(runs[name]))
    return times


def measure(
    workload: Workload,
    get_error: Callable[[Array], float],
    peers: Iterable[str],
    threads: int,
    rounds: int,
    alongside: dict[str, Runner] | None = None,
    turn_ms: int = TURN_MS,
) -> dict[str, Measurement]:
    """Times `peers` on `workload`, in the same rounds as the runners `alongside`."""
    runners: dict[str, Runner] = {}
    results: dict[str, Measurement] = {}
    with tempfile.TemporaryDirectory() as scratch:
        for peer in peers:
            folder = Path(scratch, peer)
            folder.mkdir()
            start = time.perf_counter()
            try:
                runner = PEERS[peer](workload, threads, folder)
                runner.time(1)
            except Exception as error:
                if peer == OURS:
                    raise
                reason = str(error).strip().partition("\n")[0]
                print(f"  {peer} cannot run {workload.name}: {reason}", file=sys.stderr)
                continue
            runners[peer] = runner
            results[peer] = Measurement(first_result_ms=(time.perf_counter() - start) * 1000)
        for name, times in interleave(runners | (alongside or {}), rounds, turn_ms).items():
            results.setdefault(name, Measurement()).times = times
        for peer, runner in runners.items():
            check = runner.substitute.error if runner.substitute else get_error
            results[peer].error = check(runner.finish())
            if isinstance(runner, QuantRun):
                memory = runner.summary["workspace_bytes"] + runner.summary["heap_bytes"]
                results[peer].memory_bytes = int(memory)
                results[peer].compile_ms = runner.summary["compile_ms"]
    return results
