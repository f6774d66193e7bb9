"""One module per comparison, each with `build()` and `measure(bench)`, which yields rows."""
