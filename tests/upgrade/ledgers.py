"""The two commands, and the three kinds of ledger that they are pointed at."""

import hashlib
import json
import os
import shutil
import signal
import sqlite3
import subprocess
import tempfile
import time
import uuid
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import urlsplit

import psycopg

PATIENCE = 120
PASSWORD = "made-up-password"
ROLES = ["owner", "writer", "reader"]

# As the released docs/teams.md gives them.
GRANTS = """
CREATE SCHEMA scorestone AUTHORIZATION owner;
GRANT USAGE ON SCHEMA scorestone TO writer, reader;
ALTER DEFAULT PRIVILEGES FOR ROLE owner IN SCHEMA scorestone
    GRANT SELECT, INSERT, UPDATE, DELETE ON TABLES TO writer;
ALTER DEFAULT PRIVILEGES FOR ROLE owner IN SCHEMA scorestone GRANT SELECT ON TABLES TO reader;
"""


def finish(line):
    return subprocess.run(line, stdin=subprocess.DEVNULL, capture_output=True, timeout=PATIENCE, check=False)


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)


@dataclass(frozen=True)
class Command:
    binary: str

    def line(self, ledger, *arguments):
        return [self.binary, "--json", *ledger.flags(), *map(str, arguments)]

    def attempt(self, ledger, *arguments):
        return finish(self.line(ledger, *arguments))

    def __call__(self, ledger, *arguments):
        """What a command that must succeed prints."""
        done = self.attempt(ledger, *arguments)
        assert done.returncode == 0, f"{arguments}: {done.stderr.decode()}"
        return json.loads(done.stdout)

    def failure(self, ledger, *arguments):
        """The exit code and the error of a command that must fail."""
        done = self.attempt(ledger, *arguments)
        assert done.returncode != 0, f"{arguments} succeeded"
        return done.returncode, json.loads(done.stderr.splitlines()[-1])["error"]

    @contextmanager
    def killed(self, ledger, *arguments):
        """Runs for the length of the block, and then gets SIGKILL."""
        with subprocess.Popen(self.line(ledger, *arguments), stdout=subprocess.DEVNULL) as process:
            try:
                yield process
            finally:
                process.kill()


@dataclass(frozen=True)
class Layout:
    format: int
    schema: list


@dataclass(frozen=True)
class Sqlite:
    folder: Path
    has_artifacts: bool

    @property
    def file(self):
        return self.folder / "ledger.db"

    @property
    def log(self):
        return self.folder / "ledger.db-wal"

    def flags(self, ledger="--ledger", artifacts="--artifacts"):
        return [ledger, self.file, artifacts, self.folder / "artifacts" if self.has_artifacts else ""]

    def empty(self):
        return replace(self, folder=Path(tempfile.mkdtemp(dir=self.folder.parent)))

    def clone(self):
        clone = self.empty()
        self.copy_database(clone.folder)
        if self.has_artifacts:
            # Objects are written once, so clones can share them.
            shutil.copytree(self.folder / "artifacts", clone.folder / "artifacts", copy_function=os.link)
        return clone

    def copy_database(self, folder):
        for path in filter(Path.exists, [self.file, self.log]):
            shutil.copy(path, folder)

    def contents(self):
        """The hash of each file. SQLite's readers may leave an empty log and its index behind."""
        files = [path for path in self.folder.rglob("*") if path.is_file() and path.stat().st_size > 0]
        kept = [path for path in files if not path.name.endswith("-shm")]
        return {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in kept}

    def layout(self):
        # Opening the ledger itself would recover its log, which is for the command under test to do.
        with tempfile.TemporaryDirectory() as scratch:
            self.copy_database(scratch)
            with closing(sqlite3.connect(Path(scratch, self.file.name))) as connection:
                [(version,)] = connection.execute("PRAGMA user_version")
                schema = connection.execute("SELECT name, sql FROM sqlite_schema ORDER BY name")
                return Layout(version, schema.fetchall())

    def kill_within_transaction(self, command, *arguments):
        """Sends SIGKILL when the command has written three quarters of its transaction to the log."""
        writes = self.clone().trace_log(command, arguments).stderr.count(b"pwrite64(")
        assert writes >= 8
        inject = f"--inject=pwrite64:signal=KILL:when={writes * 3 // 4}"
        assert self.trace_log(command, arguments, inject).returncode == -signal.SIGKILL
        assert self.log.stat().st_size > 0

    def settle(self):
        """Nothing goes on after a client was killed."""

    def trace_log(self, command, arguments, *options):
        strace = ["strace", "--follow-forks", "--trace=pwrite64", "--trace-path", self.log, *options]
        return finish(strace + command.line(self, *arguments))


@dataclass(frozen=True)
class Postgres:
    database: str
    role: str = "owner"

    @staticmethod
    def create_roles():
        with Postgres("postgres").connect() as admin:
            for role in ROLES:
                if not admin.execute("SELECT FROM pg_roles WHERE rolname = %s", [role]).rowcount:
                    admin.execute(f"CREATE ROLE {role} LOGIN PASSWORD '{PASSWORD}'")

    def url(self, role):
        server = urlsplit(os.environ["SCORESTONE_TEST_POSTGRES"])
        user = f"{server.username}:{server.password}" if role == "superuser" else f"{role}:{PASSWORD}"
        return f"postgres://{user}@{server.hostname}:{server.port}/{self.database}?sslmode=disable"

    def connect(self):
        return psycopg.connect(self.url("superuser"), autocommit=True)

    def used_by(self, role):
        return replace(self, role=role)

    def flags(self, ledger="--ledger", artifacts="--artifacts"):
        return [ledger, self.url(self.role), artifacts, ""]

    def from_template(self, template):
        name = f"upgrade_{uuid.uuid4().hex}"
        with Postgres("postgres").connect() as admin:
            admin.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        return replace(self, database=name)

    def empty(self):
        empty = self.from_template("template0")
        with empty.connect() as admin:
            admin.execute(GRANTS)
        return empty

    def clone(self):
        return self.from_template(self.database)

    def contents(self):
        """The hash of each table's rows, with the transactions that wrote them."""
        digest = "SELECT md5(string_agg(md5(xmin || t::text), '' ORDER BY ctid)) FROM scorestone.{} AS t"
        with self.connect() as admin:
            tables = admin.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'scorestone'")
            return {name: admin.execute(digest.format(name)).fetchone() for (name,) in tables.fetchall()}

    def layout(self):
        with self.connect() as admin:
            [(version,)] = admin.execute("SELECT version FROM scorestone.scorestone_format")
            schema = admin.execute("""
                SELECT relname, attname, format_type(atttypid, atttypmod), attnotnull
                FROM pg_class JOIN pg_attribute ON attrelid = pg_class.oid
                WHERE relnamespace = 'scorestone'::regnamespace AND attnum > 0 ORDER BY relname, attnum""")
            return Layout(version, schema.fetchall())

    def kill_within_transaction(self, command, *arguments):
        """Sends SIGKILL when all is written but the new version's row, for which the command must wait."""
        waiting = "SELECT FROM pg_locks WHERE relation = 'scorestone.versions'::regclass AND NOT granted"
        with self.connect() as admin, admin.transaction():
            admin.execute("LOCK TABLE scorestone.versions IN SHARE MODE")
            with command.killed(self, *arguments) as process:
                wait_until(lambda: process.poll() is not None or admin.execute(waiting).rowcount)
        assert process.returncode == -signal.SIGKILL
        self.settle()

    def settle(self):
        """Waits for the server to finish with a client that was killed."""
        clients = "SELECT FROM pg_stat_activity WHERE datname = %s AND backend_type = 'client backend'"
        with Postgres("postgres").connect() as admin:
            wait_until(lambda: not admin.execute(clients, [self.database]).rowcount)
