"""Times quant-ops beside other runtimes, in interleaved runs, and checks every result.

A dagger marks a result that is not exact: more than one step from the float64 reference.
"""

import argparse
import sys
from collections.abc import Callable

from . import (
    CACHE,
    decoding,
    gguf_products,
    hosts,
    layers,
    model_suites,
    node_tests,
    pass_scaling,
    publish,
    published,
    scaling,
    suites,
    sweep,
)
from .peers import OURS, PEERS, limit_threads

SUITES: dict[str, Callable[[argparse.Namespace], suites.Report]] = {
    "processor": suites.processor,
    "layers": suites.layer_table,
    "sweep": sweep.run,
    "int4": suites.int4,
    "gguf": gguf_products.run,
    "resnet18-layers": suites.resnet18_layers,
    "models": model_suites.timings,
    "resnet18-costs": model_suites.resnet18_costs,
    "hosts": hosts.run,
    "scaling": scaling.run,
    "model-checks": model_suites.checks,
    "published-checks": published.checks,
    "dynamic-shapes": published.dynamic_shapes,
    "decoding": decoding.run,
    "node-tests": node_tests.run,
    "pass-scaling": pass_scaling.run,
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="tools/benchmark/run", description=__doc__)
    parser.add_argument("suites", nargs="*", help=f"among {', '.join(SUITES)} (default: all)")
    parser.add_argument("--filter", default="", help="a regular expression for layers and models")
    parser.add_argument("--layer", action="append", default=[], help=layers.parse.__doc__)
    usual = ",".join(peer for peer in PEERS if peer not in ("ort-exact", "iree"))
    parser.add_argument(
        "--peers", default=usual, help=f"among {', '.join(PEERS)} (default: {usual})"
    )
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=15)
    parser.add_argument("--seed", type=int, default=0, help="of the sweep; tune on others than 0")
    parser.add_argument("--write-docs", action="store_true", help="update the tables in docs/")
    options = parser.parse_args()
    options.peers = list(dict.fromkeys([OURS, *filter(None, options.peers.split(","))]))
    for names, known in [(options.suites, list(SUITES)), (options.peers, list(PEERS))]:
        for name in set(names) - set(known):
            parser.error(f"'{name}' is not among {', '.join(known)}")
    if min(options.threads, options.rounds) < 1:
        parser.error("--threads and --rounds must be at least 1")
    if options.write_docs and (options.filter or options.layer):
        parser.error("--write-docs needs whole tables")
    return options


def main() -> int:
    options = parse_arguments()
    CACHE.mkdir(parents=True, exist_ok=True)
    limit_threads(options.threads)
    for name in options.suites or SUITES:
        try:
            report = SUITES[name](options)
        except suites.WrongResult as error:
            print(f"error: {error}", file=sys.stderr)
            return 1
        print(report.text, end="\n\n", flush=True)
        if options.write_docs:
            publish.write(name, options.threads, report)
    return 0


sys.exit(main())
