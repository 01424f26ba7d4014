"""An adapter for `addi` that misbehaves on request: unruly.py MODE [ARGUMENT].

Most modes strike only the case whose immediate is 13.
"""

import json
import os
import signal
import subprocess
import sys
import time
from typing import Any

MODE = sys.argv[1]
ARGUMENT = sys.argv[2] if len(sys.argv) > 2 else ""
HOSTILE = "<script>alert(1)</script>]]>&\x1b[2J\x07\x9b\u202e"


def send(message: object) -> None:
    sys.stdout.write(json.dumps(message) + ("\r\n\r\n" if MODE == "crlf" else "\n"))
    if MODE not in ("buffered", "buffered-crash", "never-flush"):
        sys.stdout.flush()


def encode(rt: int, ra: int, si: int) -> dict[str, Any]:
    if MODE == "swap":
        rt, ra = ra, rt
    if not (0 <= rt < 32 and 0 <= ra < 32 and -32768 <= si < 32768):
        return {"reject": "out of range"}
    if MODE == "large-values" and si >= 1000:
        si ^= 1
    return {"output": {"words": [f"{14 << 26 | rt << 21 | ra << 16 | si & 0xFFFF:08X}"]}}


def misbehave(reply: dict[str, Any]) -> list[dict[str, Any]]:
    """Gives the replies to send in place of the right one."""
    match MODE:
        case "crash" | "buffered-crash":
            print("assertion failed", file=sys.stderr, flush=True)
            os.kill(os.getpid(), signal.SIGKILL)
        case "exit":
            sys.exit(0)
        case "hang":
            child = subprocess.Popen(["sleep", "600"])
            with open(ARGUMENT, "a") as pids:
                print(os.getpid(), child.pid, file=pids)
            time.sleep(600)
        case "orphan":
            subprocess.Popen(["sleep", "600"])
            os._exit(3)
        case "skip":
            return []
        case "nonsense":
            print("debug: here", flush=True)
            return []
        case "endless-line":
            while True:
                sys.stdout.write("x" * 65536)
        case "twice":
            return [reply, reply]
        case "wrong-id":
            return [{**reply, "id": "other"}]
        case "both":
            return [{**reply, "reject": "too"}]
        case "shape":
            return [{**reply, "output": {"words": 7}}]
        case "hostile":
            return [{"id": reply["id"], "reject": HOSTILE}]
    return [reply]


def main() -> None:
    input()
    if MODE == "banner":
        print("my-jit 1.0 starting")
    name = HOSTILE if MODE == "hostile" else "unruly"
    forms = ["addi", "lwzz"] if MODE == "misspelt" else ["addi"]
    send({"protocol": 1, "name": name, "suites": ["ppc-insn"], "forms": forms})
    if MODE != "never-flush":
        sys.stdout.flush()
    for count, line in enumerate(reversed(sys.stdin.readlines()) if MODE == "reversed" else sys.stdin):
        request = json.loads(line)
        assert "output" not in request and "reject" not in request
        values = [operand["value"] for operand in request["input"]["operands"]]
        reply = {"id": request["id"], **(encode(*values) if len(values) == 3 else {"reject": "count"})}
        if MODE == "flood":
            sys.stderr.write("noise\n" * 20000)
        if MODE == "unsupported":
            reply = {"id": request["id"], "unsupported": "no"}
        if MODE == "always-crash" or MODE == "tires" and count == 15:
            sys.exit(1)
        for message in misbehave(reply) if values[-1:] == [13] else [reply]:
            send(message)


main()
