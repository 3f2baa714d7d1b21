"""Times each connector in turns with its system's own bulk tool, both from start to exit."""

import asyncio
import random
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Thread

from figures import Figure
from peers import Setting
from runs import expect, output_of, seconds_for
from width_jobs import Job

ADDRESS = f"127.{random.randrange(2, 250)}.{random.randrange(250)}.1"
ANSWER = b'HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: 11\r\n\r\n{"ok":true}'


def job_of(count: int, bolt: str) -> Job:
    return Job([f"id: in, plugin: generate, options: {{count: {count}, fields: [n]}}"],
               [f"id: it, from: in, {bolt}"], {"it.acked": count})


def compared(name: str, tool: str, count: int, turns: list[tuple[float, float]]) -> Iterator[Figure]:
    yield Figure("Connectors", name, "thousand/s", [count / ours / 1e3 for ours, _ in turns])
    yield Figure("Connectors", f"{name}, against {tool}", "times", [theirs / ours for ours, theirs in turns])


def redis(setting: Setting) -> Iterator[Figure]:
    count = 3_000_000
    place = ["-h", ADDRESS, "-p", "16379"]
    job = job_of(count, f"plugin: redis, options: {{url: 'redis://{ADDRESS}:16379', "
                        "command: [SET, 'key:{{ n % 100000 }}', xxx]}")
    tool = ["redis-benchmark", *place, "-q", "-t", "set", "-n", str(count), "-r", "100000", "-P", "256"]
    command = ["redis-server", "--bind", ADDRESS, "--port", "16379", "--save", "", "--protected-mode", "no"]
    with subprocess.Popen(command, cwd=setting.folder, stdout=subprocess.DEVNULL) as server:
        try:
            time.sleep(0.5)
            turns = []
            for _ in range(setting.rounds):
                ours = job.time(setting.build, setting.folder)
                expect("the keys", output_of(["redis-cli", *place, "DBSIZE"], setting.folder), "100000\n")
                output_of(["redis-cli", *place, "FLUSHALL"], setting.folder)
                turns.append((ours, seconds_for(tool, setting.folder)))
                output_of(["redis-cli", *place, "FLUSHALL"], setting.folder)
        finally:
            server.terminate()
    yield from compared("redis, SET", "redis-benchmark -P 256", count, turns)


class Answerer(asyncio.Protocol):
    """A server that does as little as it can. Each small request comes in one piece."""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        assert isinstance(transport, asyncio.WriteTransport)
        self.transport = transport

    def data_received(self, data: bytes) -> None:
        self.transport.write(ANSWER)


@contextmanager
def web_server() -> Iterator[str]:
    loop = asyncio.new_event_loop()
    server = loop.run_until_complete(loop.create_server(Answerer, ADDRESS, 18080))
    Thread(target=loop.run_forever, daemon=True).start()
    yield f"http://{ADDRESS}:18080"
    loop.call_soon_threadsafe(server.close)


def http(setting: Setting) -> Iterator[Figure]:
    count = 100_000
    with web_server() as url:
        job = job_of(count, f"plugin: http, options: {{url: '{url}/{{{{ n }}}}'}}")
        tool = ["curl", "-sf", "--parallel", "--parallel-immediate", "--parallel-max", "16",
                f"{url}/[1-{count}]"]
        turns = [(job.time(setting.build, setting.folder), seconds_for(tool, setting.folder))
                 for _ in range(setting.rounds)]
    yield from compared("http, GET", "curl --parallel", count, turns)


def measure(setting: Setting) -> Iterator[Figure]:
    yield from redis(setting)
    yield from http(setting)
