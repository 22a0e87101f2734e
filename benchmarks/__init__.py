"""Speed, scale and faults. docs/performance.md gives each command and its figures."""
