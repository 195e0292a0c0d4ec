"""Usage: check_statistics.py BINARY SHARED. Sends the statistics vectors, tau-bench and GPQA through the binary."""

import json
import math
import sys
import tempfile
from pathlib import Path
from typing import Any

from scratch_ledger import ScratchLedger


def expect(found: Any, wanted: Any, where: str, tolerance: float) -> int:
    """Compares what `wanted` states, and returns how many figures that was."""
    if isinstance(wanted, dict):
        return sum(expect(found[key], wanted[key], f"{where}.{key}", tolerance) for key in wanted)
    if isinstance(wanted, list) and isinstance(found, list) and len(found) == len(wanted):
        items = enumerate(zip(found, wanted, strict=True))
        return sum(expect(ours, theirs, f"{where}[{index}]", tolerance) for index, (ours, theirs) in items)
    numbers = isinstance(found, int | float) and isinstance(wanted, int | float)
    if not (math.isclose(found, wanted, rel_tol=0, abs_tol=tolerance) if numbers else found == wanted):
        raise SystemExit(f"{where}: found {found!r}, wanted {wanted!r}")
    return 1


def with_sign_test(pairs: list[Any]) -> list[Any]:
    """The pairs with the sign test's p and Holm's adjustment of it, which are what statistics.json states."""
    adjusted = holm([pair["sign_p"] for pair in pairs])
    expect([pair["p_holm"] for pair in pairs], holm([pair["p"] for pair in pairs]), "Holm", 1e-12)
    return [pair | {"p": pair["sign_p"], "p_holm": p} for pair, p in zip(pairs, adjusted, strict=True)]


def holm(family: list[float]) -> list[float]:
    scaled = [(p, min(1.0, p * (len(family) - rank))) for rank, p in enumerate(sorted(family))]
    return [max(value for other, value in scaled if other <= p) for p in family]


def check_case(ledger: ScratchLedger, case: Any, columns: list[str], tolerance: float) -> int:
    name = case["name"]
    ledger.load(name, (dict(zip(columns, row, strict=True)) for row in case["rows"]))
    details = {one["name"]: one["pass_k"] for one in ledger.run("details", name)["candidates"]}

    def pass_k(candidate: str, k: int) -> dict[str, object]:
        beyond = {"k": k, "pass_at_k": None, "pass_hat_k": None}
        return {"candidate": candidate, **next((one for one in details[candidate] if one["k"] == k), beyond)}

    found = {
        "summary": ledger.run("summary", name)["candidates"],
        "pairs": with_sign_test(ledger.run("compare", name)["pairs"]),
        "pass_k": [pass_k(one["candidate"], one["k"]) for one in case["pass_k"]],
    }
    return expect(found, {key: case[key] for key in found}, name, tolerance)


def contest(name: str, wins: int, losses: int) -> list[dict[str, object]]:
    """Rows in which `name` wins and loses that often against its rival, on environments of their own."""
    return [
        {
            "candidate": candidate,
            "environment": f"{name} {task}",
            "passed": (task < wins) == (candidate == name),
        }
        for task in range(wins + losses)
        for candidate in (name, f"{name}'s rival")
    ]


def check_published(ledger: ScratchLedger, published: Any) -> int:
    figures = 0
    for index, one in enumerate(published["jeffreys"]):
        name = f"jeffreys {index}"
        ledger.load(name, contest("a", one["passed"], one["of"] - one["passed"]))
        row = next(row for row in ledger.run("summary", name)["candidates"] if row["name"] == "a")
        figures += expect(row["pass_interval"], one["interval"], name, 1e-6)
    for index, one in enumerate(published["mcnemar"]):
        name = f"mcnemar {index}"
        ledger.load(name, contest("a", one["a_better"], one["b_better"]))
        # A p is published either to three places or in full.
        tolerance = 5e-4 if round(one["p"], 3) == one["p"] else 1e-9 * one["p"]
        figures += expect(ledger.run("compare", name)["pairs"][0]["p"], one["p"], name, tolerance)
    for index, one in enumerate(published["holm"]):
        figures += check_holm(ledger, f"holm {index}", one)
    return figures


def check_holm(ledger: ScratchLedger, name: str, case: Any) -> int:
    """No counts give exactly the published p values, so each is met by the nearest sign test."""

    def sign_test(wins: int, losses: int) -> float:
        return float(
            2 * sum(math.comb(wins + losses, fewer) for fewer in range(losses + 1)) / 2 ** (wins + losses)
        )

    tests = {(wins, losses): sign_test(wins, losses) for wins in range(1, 120) for losses in range(wins)}
    counts = [min((abs(value - p), score) for score, value in tests.items())[1] for p in case["p"]]
    rows = [row for index, score in enumerate(counts) for row in contest(f"c{index}", *score)]
    ledger.load(f"{name} new", (row for row in rows if "rival" not in str(row["candidate"])))
    rivals = (row for row in rows if "rival" in str(row["candidate"]))
    ledger.load(f"{name} old", ({**row, "candidate": str(row["candidate"]).split("'")[0]} for row in rivals))
    pairs = sorted(ledger.run("compare", f"{name} old", f"{name} new")["pairs"], key=lambda pair: pair["a"])
    return expect({key: [pair[key] for pair in pairs] for key in case}, case, name, 5e-4)


def check_tau_bench(ledger: ScratchLedger, shared: Path) -> int:
    ledger.run("import", shared / "corpus/table/tau-bench-airline/attempts.csv", "--name", "tau")
    found = ledger.run("summary", "tau")["candidates"][0] | ledger.run("details", "tau")["candidates"][0]
    wanted = {
        "pass_rate": 0.42,
        "passed": 84,
        "verdicts": 200,
        "pass_interval": [0.319, 0.526],
        "pass_k": [{"pass_hat_k": share} for share in (0.420, 0.273, 0.220, 0.200)],
    }
    return expect(found, wanted, "tau-bench", 5e-4)


def check_paired(ledger: ScratchLedger, case: Any) -> int:
    rows = (
        {"candidate": candidate, "environment": f"task {task}", "reward": max(sign * step, 0) / case["unit"]}
        for task, step in enumerate(case["steps"])
        for candidate, sign in (("a", 1), ("b", -1))
    )
    ledger.load(f"paired: {case['name']}", rows)
    [pair] = ledger.run("compare", f"paired: {case['name']}")["pairs"]
    # A hundredth of what is promised, since none of these cases is lumpy enough to need more.
    return expect(pair["p"], case["p"], case["name"], 1e-3 * case["p"])


def check_gpqa(ledger: ScratchLedger, shared: Path) -> int:
    ledger.run("import", shared / "boards/gpqa-diamond.csv", "--name", "gpqa")
    wanted = [{"p": 0.0395, "sign_p": 0.1486, "verdict": "a_better"}]
    return expect(ledger.run("compare", "gpqa")["pairs"], wanted, "GPQA", 5e-5)


def main(binary: str, shared: Path) -> None:
    vectors = json.loads((shared / "vectors/statistics.json").read_text())
    columns = ["cost_usd" if column == "usd" else column for column in vectors["row"]]
    with tempfile.TemporaryDirectory() as folder:
        ledger = ScratchLedger(binary, Path(folder))
        figures = sum(check_case(ledger, case, columns, vectors["tolerance"]) for case in vectors["cases"])
        figures += check_published(ledger, vectors["published"]) + check_tau_bench(ledger, shared)
        paired = json.loads((shared / "vectors/paired.json").read_text())
        figures += sum(check_paired(ledger, case) for case in paired["cases"]) + check_gpqa(ledger, shared)
    print(f"{figures} figures agree")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
