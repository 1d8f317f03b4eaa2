"""Voice: push-to-talk and spoken notes, with speech models that run on this machine."""
