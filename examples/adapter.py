#!/usr/bin/env python3
"""An adapter to copy. Try it: jit-oracle verify -- python3 examples/adapter.py"""

import json
import sys

OPCODES = {"addi": 14, "mulli": 7, "subfic": 8}


def encode(mnemonic: str, operands: list[int]) -> int:
    """Call your own encoder here. Raise ValueError where it refuses."""
    rt, ra, si = operands
    if not (0 <= rt < 32 and 0 <= ra < 32 and -0x8000 <= si < 0x8000):
        raise ValueError("operand out of range")
    return OPCODES[mnemonic] << 26 | rt << 21 | ra << 16 | si & 0xFFFF


input()  # the oracle's hello
greeting = {"protocol": 1, "name": "example", "suites": ["ppc-insn"], "forms": list(OPCODES)}
print(json.dumps(greeting), flush=True)
for request in map(json.loads, sys.stdin):
    case = request["input"]
    try:
        word = encode(case["mnemonic"], [operand["value"] for operand in case["operands"]])
        print(json.dumps({"id": request["id"], "output": {"words": [f"{word:08x}"]}}), flush=True)
    except ValueError as error:
        print(json.dumps({"id": request["id"], "reject": str(error)}), flush=True)
