"""The process that `rulebook.worker` starts: it reads a job, and writes a proposal or a refusal."""

import signal
import sys

import msgspec

from mushbridge.basics.errors import Refusal
from mushbridge.design.propose import propose
from mushbridge.rulebook.worker import MOST_SECONDS, Job

if __name__ == "__main__":
    # If the daemon is killed, nothing else would end this.
    signal.alarm(MOST_SECONDS + 5)
    answer: object
    try:
        answer = propose(msgspec.json.decode(sys.stdin.buffer.read(), type=Job))
    except Refusal as refusal:
        answer = str(refusal)
    sys.stdout.buffer.write(msgspec.json.encode(answer))
