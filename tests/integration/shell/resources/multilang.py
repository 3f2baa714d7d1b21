"""The child's side of the multilang protocol, as far as the tests need it."""

import json
import os
import sys
from collections import deque

early = deque()  # Commands that came while task ids were awaited.


def read():
    lines = []
    for line in sys.stdin:
        if line == "end\n":
            return json.loads("".join(lines))
        lines.append(line)
    sys.exit(0)


def write(message):
    sys.stdout.write(json.dumps(message) + "\nend\n")
    sys.stdout.flush()


def send(command, **members):
    write({"command": command, **members})


def emit(*values, **members):
    """Returns the receiving tasks, if Gale is to name them."""
    send("emit", tuple=values, **members)
    if members.get("task") or members.get("need_task_ids") is False:
        return None
    while not isinstance(message := read(), list):
        early.append(message)
    return message


def shake_hands():
    setup = read()
    open(os.path.join(setup["pidDir"], str(os.getpid())), "x").close()
    write({"pid": os.getpid()})
    return setup


def commands():
    while True:
        yield early.popleft() if early else read()


def tuples():
    for message in commands():
        if message["stream"] == "__heartbeat":
            send("sync")
        else:
            yield message
