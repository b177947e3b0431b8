"""One module a library, each building the benchmark scenes its own way and runnable in a fresh process."""
