"""EdgeScan: a walk asks yes-or-no questions, and a small network answers them."""
