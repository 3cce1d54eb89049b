"""Everything about game servers: what differs, the wire format, and installing softcode."""
