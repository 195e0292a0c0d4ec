"""A file that the release imported with a secret left in counts once when it is imported again."""

import json

import pytest
from ledgers import Sqlite

MARK = "7f3Kp9Lm2"
KEY = "Zq" + MARK + "Xv8Rt5Wn1Bc6Hd4Js0Y"
URL = f"https://h.example/v1?key={KEY}"
ENV = [{"role": "user", "content": f"AZURE_API_KEY={KEY}"}]


def row(**fields):
    return {"candidate": "a", "environment": "t", "reward": 1} | fields


def inspect_log(model="mock/m", sample=1):
    header = {"task": "sums", "task_id": "Xy7", "model": model, "created": "2025-03-01T10:00:00Z"}
    header["model_args"] = {"base": URL}
    scored = {"id": sample, "epoch": 1, "input": "?", "messages": ENV, "scores": {"match": {"value": "C"}}}
    return {"eval": header, "samples": [scored]}


def promptfoo_output(version):
    def result(index):
        fields = {
            "success": True,
            "score": 1,
            "provider": {"id": "mock:m"},
            "prompt": {"label": "p", "raw": "?"},
        }
        numbers = {"testIdx": index, "promptIdx": 0} if version == 3 else {}
        return fields | numbers | {"vars": {"question": f"Rate this password: {MARK}{index}"}}

    results = {"version": version, "timestamp": "2025-03-01T10:00:00Z", "results": [result(0), result(1)]}
    return {"evalId": "eval-1", "results": results}


FILES = {
    "transcript": [row(messages=ENV)],
    "candidate": [row(candidate=URL), row(candidate=URL + "2")],
    "environment": [row(environment=f"password: {MARK}{index}") for index in range(2)],
    "benchmark": [row(benchmark="b", environment=1.0, messages=ENV)],
    "inspect": inspect_log(),
    "inspect-model": inspect_log(model=f"openai/{URL}"),
    "inspect-sample": inspect_log(sample=f"token: {KEY}"),
    "promptfoo-2": promptfoo_output(2),
    "promptfoo-3": promptfoo_output(3),
}


@pytest.mark.parametrize("name", FILES)
def test_the_new_reading_replaces_the_old_and_gc_erases_it(main, released, tmp_path, name):
    ledger = Sqlite(tmp_path, has_artifacts=False)
    source = tmp_path / "results.json"
    source.write_text(json.dumps(FILES[name]))

    def counts(summary):
        return [(row["verdicts"], row["missing"]) for row in summary["candidates"]]

    [before] = released(ledger, "import", source, "--name", "t")
    [after] = main(ledger, "import", source, "--name", "t")
    assert counts(after) == counts(before)
    assert after["id"] != before["id"]
    assert main(ledger, "import", source, "--name", "t")[0]["id"] == after["id"]

    main(ledger, "rm", "t~1", "--yes")
    main(ledger, "gc")
    assert main(ledger, "verify")["attempts"] == sum(verdicts for verdicts, _ in counts(after))
    assert MARK.encode() not in ledger.file.read_bytes()
