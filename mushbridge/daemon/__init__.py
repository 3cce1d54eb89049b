"""The Twisted edge: connections, reconnects, the outbox, the ledger thread and wiring."""
