"""A team's ledger in PostgreSQL, whose writers may not create tables."""

import json

import pytest
from history import attempt_ids


@pytest.fixture
def original(original_in):
    return original_in("postgres")


def do_a_writers_work(main, ledger, inputs):
    writer = ledger.used_by("writer")
    [imported] = main(writer, "import", inputs.later, "--name", "by-writer")
    assert main(writer, "import", inputs.later, "--name", "by-writer") == [imported]
    main(writer, "import", inputs.scores, "--room", "new")
    main(writer, "import", inputs.changed_scores, "--room", "new", "--replace")
    main(writer, "run", inputs.interrupted)
    assert main(writer, "gc")["attempts"] == 1
    assert len(attempt_ids(main, ledger.used_by("reader"), "interrupted")) == 4
    return imported["id"]


def test_a_reader_reads_format_1(main, ledger, answers):
    answers.assert_kept(main, ledger.used_by("reader"))


def test_a_writer_goes_on_in_format_1_beside_the_release(main, released, original, ledger, answers, inputs):
    written = do_a_writers_work(main, ledger, inputs)
    assert ledger.layout() == original.old_layout
    assert released(ledger, "summary", "by-writer")["id"] == written
    assert released(ledger, "verify", "by-writer")["sound"]

    # The run's new Attempt has an ending. The release refuses what holds it, and harms nothing.
    for command in [["summary", "interrupted"], ["run", inputs.interrupted], ["gc"]]:
        code, error = released.failure(ledger, *command)
        assert (code, error["tag"], error["detail"]) == (4, "unsupported", "format")
    unread = json.loads(released.attempt(ledger, "verify").stdout)["damaged"]
    assert sorted(record["kind"] for record in unread) == ["attempt", "scorecard"]
    assert all(record["error"].startswith("unsupported") for record in unread)
    answers.assert_sound(main, ledger)


def test_a_writer_stores_no_result_without_a_pass_mark_in_format_1(main, original, ledger, inputs):
    marks = inputs.write("marks.csv", "model,task,score\na,x,7\na,y,3\n")
    assert main.failure(ledger.used_by("writer"), "import", marks)[0] == 4
    assert ledger.layout() == original.old_layout
    main(ledger.used_by("owner"), "import", inputs.later)
    [summary] = main(ledger.used_by("writer"), "import", marks)
    assert summary["candidates"][0]["reward_mean"] == 5


@pytest.mark.parametrize("role", ["owner", "superuser"])
def test_every_role_works_after_a_migration_by(main, original, ledger, answers, inputs, role):
    main(ledger.used_by(role), "import", inputs.later)
    assert ledger.layout() == original.new_layout
    assert original.new_layout.format > 1

    reader = ledger.used_by("reader")
    answers.assert_kept(main, reader)
    assert main.failure(reader, "import", inputs.removed)[0] == 1
    do_a_writers_work(main, ledger, inputs)
    main(ledger.used_by("owner"), "import", inputs.removed)
    for user in ["reader", "writer", "owner"]:
        answers.assert_sound(main, ledger.used_by(user))


def test_a_superuser_leaves_the_tables_and_rights_that_the_owner_would(main, original, inputs):
    def rights_after_migration_by(role):
        ledger = original.ledger.clone()
        main(ledger.used_by(role), "import", inputs.later)
        with ledger.connect() as admin:
            rights = admin.execute("""
                SELECT relname, relowner::regrole::text, grantee::regrole::text, privilege_type
                FROM pg_class, aclexplode(relacl) WHERE relnamespace = 'scorestone'::regnamespace""")
            return set(rights)

    assert rights_after_migration_by("superuser") == rights_after_migration_by("owner") != set()
