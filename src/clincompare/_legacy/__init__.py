"""What only programs written against an earlier release call."""
