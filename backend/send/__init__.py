"""The send pipeline: marker, target, transports, receipts and the outbox."""
