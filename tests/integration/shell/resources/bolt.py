"""A bolt that copies lines. Its argument names a way of doing so; some lines ask for mischief."""

import json
import os
import signal
import sys
import threading
import time

from multilang import emit, send, shake_hands, tuples

setup = shake_hands()
mischief = {
    "exit": lambda: sys.exit("out of cheese"),
    "segfault": lambda: os.kill(os.getpid(), signal.SIGSEGV),
    "print": lambda: print("debugging", flush=True),
    "garble": lambda: print("{oops\nend", flush=True),
    "hang": signal.pause,
    "astray": lambda: emit("x", stream="nowhere"),
    "huge": lambda: emit("x" * (17 << 20)),
}


def copy(tup):
    if tup["stream"] != "__tick":
        mischief.get(str(tup["tuple"][0]), lambda: None)()
        emit(*tup["tuple"], anchors=[tup["id"]])
    send("ack", id=tup["id"])


def slow(tup):
    time.sleep(float(sys.argv[2]))
    copy(tup)


def refuse(tup):
    send("error", msg="no such customer")
    send("fail", id=tup["id"])


def describe(tup):
    context = setup["context"]
    reached = emit(json.dumps([setup["conf"], context, tup]), anchors=tup["id"])
    emit(json.dumps([context["task->component"][str(task)] for task in reached]))
    emit("direct", stream="side", task=reached[0])
    send("log", msg="first\nsecond", level=3)
    print("on stderr", file=sys.stderr)
    send("ack", id=tup["id"])


def ack_first(tup):
    send("ack", id=tup["id"])
    time.sleep(0.2)
    emit(*tup["tuple"])


def never_ack(tup):
    threading.Timer(0.2, emit, tup["tuple"], {"need_task_ids": False}).start()


held = []


def forget_first(tup):
    """Emits for the first attempt too, before and after it has failed."""
    held.append(tup)
    for each in held:
        emit(*each["tuple"], anchors=[each["id"]])
    if len(held) > 1:
        send("ack", id=tup["id"])


def fail_first(tup):
    forget_first(tup)
    if len(held) == 1:
        send("fail", id=tup["id"])


def join_on_tick(tup):
    if (tup["comp"], tup["stream"], tup["task"]) != ("__system", "__tick", -1):
        mischief.get(tup["tuple"][0], lambda: None)()
        held.append(tup)
        return
    for each in held:
        emit(*each["tuple"], anchors=[other["id"] for other in [tup, *held]])
    for each in [tup, *held]:
        send("ack", id=each["id"])
    held.clear()


for received in tuples():
    globals()[sys.argv[1]](received)
