"""What connects tailrecall to each kind of agent host."""
