"""A spout that emits the JSON ids in its first argument, each as its text, and resends those that fail.

It logs each verdict. A second argument names a quirk.
"""

import json
import os
import sys

from multilang import commands, emit, send, shake_hands

shake_hands()
waiting = json.loads(sys.argv[1])
quirk = sys.argv[2] if len(sys.argv) > 2 else None

for message in commands():
    command = message["command"]
    if command != "next":
        send("log", msg=f"heard {command} {json.dumps(message['id'])}.")
    if command == "fail":
        waiting.append(message["id"])
    elif command == "next" and waiting:
        own_id = waiting.pop(0)
        emit(own_id if isinstance(own_id, str) else json.dumps(own_id), id=own_id)
    elif command == "next" and quirk == "dies":
        sys.exit(1)
    elif command == "next" and quirk == "dies_once" and not os.path.exists("died"):
        open("died", "x").close()
        sys.exit(1)
    elif command == "next" and quirk != "endless":
        send("finish")
        if quirk == "leaves":
            sys.exit(0)
    send("sync")
