"""Speed and size against their targets: `PYTHONPATH=tests python -m benchmarks [names...]`.

Times differ between machines and drift on one, so every target is a ratio to something timed in the same run.
To add a case, write a function that yields the lines of `measure.py`, and list it in `__main__.CASES`.
"""
