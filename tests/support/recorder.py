"""A stand-in agent: prints what it is told to, and appends every byte that it reads to a file.

Usage: recorder.py RECEIVED_FILE [TEXT]
"""

import os
import sys
import tty

tty.setraw(0)
os.write(1, os.fsencode("".join(sys.argv[2:])))
with open(sys.argv[1], "ab", buffering=0) as received:
    while data := os.read(0, 1 << 16):
        received.write(data)
