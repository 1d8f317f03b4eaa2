"""Mail: unseen messages become wakes, and the first mate can read and send."""
