"""What `mushbridge doctor` checks, and how to mend each fault."""
