import json
import os
import secrets
import subprocess
import tempfile
import threading
import uuid
from collections.abc import Iterable, Iterator
from pathlib import Path

import pytest

from hosts import Stored
from interlock import Client
from interlock.v1 import admin_pb2, admin_pb2_grpc, audit_pb2, audit_pb2_grpc
from relay import Relay

ROOT = Path(__file__).parents[3]
POLICIES = [
    *sorted(Path(__file__).parent.rglob("policy*.yaml")),
    ROOT / "examples/storefront/policy.yaml",
    ROOT / "examples/skills/policy.yaml",
]

os.environ |= {"LANGSMITH_TRACING": "false", "LANGCHAIN_TRACING_V2": "false", "OPENAI_AGENTS_DISABLE_TRACING": "1"}


@pytest.fixture(scope="session", autouse=True)
def admin() -> Iterator[Client]:
    """Starts the server, and points the environment at it with an agent's key."""
    key = secrets.token_hex(24)
    with tempfile.TemporaryDirectory() as data:
        os.chmod(data, 0o755)  # Under root, Postgres runs as another user.
        command = [os.environ.get("INTERLOCK", ROOT / "bin/interlock"), "serve", "--json", "--data-dir", f"{data}/db"]
        command += ["--grpc-addr=127.0.0.1:0", "--http-addr=127.0.0.1:0", *(f"--policy={p}" for p in POLICIES)]
        environment = os.environ | {"INTERLOCK_ADMIN_KEY": key}
        with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as server:
            try:
                os.environ["INTERLOCK_SERVER"] = address(server.stderr)
                threading.Thread(target=server.stderr.read, daemon=True).start()
                with Client(key=key) as client:
                    request = admin_pb2.CreateKeyRequest(name="agent", scopes=["evaluate"])
                    os.environ["INTERLOCK_KEY"] = (
                        admin_pb2_grpc.AdminServiceStub(client.channel).CreateKey(request).secret
                    )
                    yield client
            finally:
                server.terminate()
                server.wait()


def address(log: Iterable[str]) -> str:
    lines = []
    for line in log:
        if '"serving"' in line:
            return json.loads(line)["grpc"]
        lines.append(line)
    raise RuntimeError("the server did not start:\n" + "".join(lines))


@pytest.fixture(scope="session")
def client() -> Iterator[Client]:
    with Client() as client:
        yield client


@pytest.fixture
def session_id() -> str:
    return uuid.uuid4().hex


@pytest.fixture
def stored(admin: Client, session_id: str) -> Stored:
    """Returns the server's record of the test's session."""
    request = audit_pb2.GetSessionRequest(agent="shop", session_id=session_id)
    return lambda: audit_pb2_grpc.AuditServiceStub(admin.channel).GetSession(request)


@pytest.fixture
def relay() -> Iterator[Relay]:
    relay = Relay(os.environ["INTERLOCK_SERVER"])
    yield relay
    relay.cut()
    relay.close()
