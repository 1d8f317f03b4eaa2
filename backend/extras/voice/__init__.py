"""Voice: push-to-talk and spoken notes, with speech models that run on this machine."""

import os

# Speech is local: the hub hears of nothing but the files that are fetched.
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
