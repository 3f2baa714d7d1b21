"""A multilang child: the bolt `split`, or a spout of N numbers. It flushes each message, as storm.py does.

    width_child.py split|N [no-task-ids]
"""

import json
import os
import sys
from collections import deque
from typing import Any

NEED_TASK_IDS = "no-task-ids" not in sys.argv
early: deque[Any] = deque()  # Commands that came while task ids were awaited.


def read() -> Any:
    text = sys.stdin.readline()
    if not sys.stdin.readline():
        sys.exit(0)
    return json.loads(text)


def send(**message: object) -> None:
    sys.stdout.write(json.dumps(message) + "\nend\n")
    sys.stdout.flush()


def emit(value: object, **members: object) -> None:
    send(command="emit", tuple=[value], need_task_ids=NEED_TASK_IDS, **members)
    while NEED_TASK_IDS and not isinstance(message := read(), list):
        early.append(message)


def split() -> None:
    while message := early.popleft() if early else read():
        if message["stream"] == "__heartbeat":
            send(command="sync")
            continue
        for word in message["tuple"][0].split():
            emit(word, anchors=[message["id"]])
        send(command="ack", id=message["id"])


def count_down(left: int) -> None:
    while message := read():
        if message["command"] == "next" and left > 0:
            emit(left, id=left)
            left -= 1
        elif message["command"] == "next":
            send(command="finish")
        send(command="sync")


if __name__ == "__main__":
    read()
    send(pid=os.getpid())
    if sys.argv[1] == "split":
        split()
    else:
        count_down(int(sys.argv[1]))
