"""Runs each form of product against NumPy, or compares its report with the generated code."""

import argparse
import re
import subprocess
import sys
import tempfile

from harness import forms, runner

TARGETS = {
    "cascadelake": ["--triple=x86_64-linux-gnu", "--cpu=cascadelake"],
    "neoverse-n1": ["--triple=aarch64-linux-gnu", "--cpu=neoverse-n1"],
}
# The machine instructions of each that a kernel can name.
INSTRUCTIONS = {
    "vpdpbusd": r"vpdpbusd",
    "pmaddwd": r"vpmaddwd|vpdpwssd",
    "sdot": r"sdot",
    "mla.i16": r"smlal|smull",
    "mla.i32": r"vpmulld|\bmla\b",
    "mla.f32": r"vfmadd\d+ps|fmla",
}
DOT_PRODUCTS = r"vpdp|vpmadd|sdot|smlal"


def tool(text: str, name: str, *flags: str) -> str:
    command = [name, "-", *flags]
    return subprocess.run(command, input=text, stdout=subprocess.PIPE, text=True, check=True).stdout


def only_row(report: str) -> dict[str, str]:
    """The cells from the column "products" on."""
    heading, row, _ = report.split("\n\n")[0].splitlines()
    start = heading.index("products")
    return dict(zip(heading[start:].split(), re.split("  +", row[start:]), strict=True))


def check_linalg(text: str, form: forms.Form) -> None:
    row = only_row(tool(text, "quant-opt", "--quant-ops-report", "-o", "/dev/null"))
    assert row["products"] == form.products and form.reason in row.get("reason", ""), row
    flags = ["--quant-ops-to-linalg-pipeline=raise", "--linalg-generalize-named-ops"]
    sums = re.findall(r'"reduction".*?linalg\.yield', tool(text, "quant-opt", *flags), re.S)
    has_integers = any(re.search(r"arith\.muli .* : i\d", body) for body in sums)
    assert has_integers == (row["products"] != "float"), row


def check_assembly(text: str, form: forms.Form, target: list[str]) -> None:
    with tempfile.NamedTemporaryFile("r") as file:
        row = only_row(tool(text, "quant-compile", *target, "--report", "-S", "-o", file.name))
        with open(file.name) as written:
            code = written.read()
    assert row["products"] == form.products and form.reason in row.get("reason", ""), row
    if form.products != "integer":
        assert row["kernel"].endswith("mla.f32") and not re.search(DOT_PRODUCTS, code), row
    if row["kernel"] == "generic":
        assert not form.has_kernel and re.search(r"\b(vpmul|vpmadd|s?mla|s?mul)", code), row
        return
    instruction = re.sub(r"\.n\d+$", "", row["kernel"].split()[-1])
    assert re.search(INSTRUCTIONS[instruction], code), row
    assert (instruction == "mla.f32") == (form.products != "integer"), row


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("check", choices=["values", "integer-only", "report"])
    parser.add_argument("--group", nargs="+", choices=forms.GROUPS, default=list(forms.GROUPS))
    parser.add_argument("--flags", default="", help="more flags for quant-run")
    options = parser.parse_args()
    failures = 0
    for name, form in (item for group in options.group for item in forms.GROUPS[group].items()):
        print(name, flush=True)
        program = forms.build(name, form, options.check == "integer-only")
        if options.check == "report":
            check_linalg(program.text(), form)
            for target in TARGETS.values():
                check_assembly(program.text(), form, target)
        elif failure := runner.check(program, "cpu", options.flags.split()):
            print(f"  {failure}")
            failures += 1
    return int(failures > 0)


sys.exit(main())
