"""Signing and checking, with keys that ssh-keygen makes for the test."""

import subprocess
from pathlib import Path

import pytest

import scorestone


def test_a_signed_board_verifies_and_any_other_raises(tmp_path: Path) -> None:
    key, signers = tmp_path / "key", tmp_path / "signers"
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-a", "1", "-N", "sesame", "-f", key], check=True)
    signers.write_text("keeper@example.org " + key.with_suffix(".pub").read_text())
    table = tmp_path / "board.csv"
    table.write_text("candidate,environment,passed\nagent,task,true\n")
    room = scorestone.open(tmp_path / "ledger.db").room("default")
    room.import_results(table, name="board")

    with pytest.raises(scorestone.RefusedError, match="no signature"):
        room.verify("board", signers=signers)
    with pytest.raises(scorestone.InputError, match="passphrase is wrong"):
        room.sign("board", key, passphrase="other")
    signed = room.sign("board", key, passphrase="sesame")

    [checked] = room.verify("board", signers=signers).checked_signatures or []
    assert (checked["signer"], checked["statement"]["experiment"]) == ("keeper@example.org", "board")
    assert room.verify("board").checked_signatures is None
    with pytest.raises(scorestone.RefusedError, match="not for other"):
        room.verify("board", signers=signers, identity="other")
    with pytest.raises(scorestone.UsageError):
        room.verify(signers=signers)

    [listed] = room.signatures("board", export=tmp_path / "out")
    assert (tmp_path / "out" / f"{listed['id']}.txt").read_text() == signed["statement"]
