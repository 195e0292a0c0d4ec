"""Checks that the corrected, signed board of Terminal-Bench 2 verifies from a file that was sent."""

import json
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

KEEPER = "keeper@example.org"


def main(binary: str, boards: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["tar", "-xf", boards / "terminal-bench-2.tar.xz", "-C", folder], check=True)

        def run(words: str, code: int = 0) -> str:
            command = [binary, *shlex.split(words)]
            ran = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
            assert ran.returncode == code, (words, ran.returncode, ran.stderr)
            return ran.stdout

        run("import submissions --name tb2 --candidate-per-folder --benchmark terminal-bench")
        run("review rename tb2 --environment install-windows-3-11 --to install-windows-3.11 -m 'One task'")
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", "key"], cwd=folder, check=True)
        Path(folder, "signers").write_text(f"{KEEPER} {Path(folder, 'key.pub').read_text()}")
        signed = json.loads(run("sign tb2 --key key --json"))
        pieces = signed["evidence_pieces"]
        assert pieces > 0 and signed["evidence_withheld"] == 0, signed

        for file, flag, checked in [("whole.db", "", pieces), ("scores.db", "--scores-only", 0)]:
            run(f"copy tb2 --to {file} {flag}")
            found = json.loads(run(f"verify tb2 --ledger {file} --signers signers --json"))
            [signature] = found["checked_signatures"]
            assert (found["id"], found["reviews"], signature["signer"]) == (signed["version"], 1, KEEPER)
            cover = {"checked": checked, "withheld": pieces - checked, "unsigned": 0}
            assert signature["evidence"] == cover, signature
            assert json.loads(run(f"summary tb2 --ledger {file} --json"))["environments"] == 89

            run(f"signatures tb2 --ledger {file} --export {file}.out")
            statement = Path(folder, f"{file}.out", f"{signed['id']}.txt")
            openssh = ["ssh-keygen", "-q", "-Y", "verify", "-n", "scorestone", "-f", "signers", "-I", KEEPER]
            text = statement.read_bytes()
            subprocess.run([*openssh, "-s", f"{statement}.sig"], input=text, cwd=folder, check=True)

        run("verify tb2~1 --signers signers", code=4)
    print("board: signed, and verified from a file with its evidence and from one without")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
