"""`python -m clincompare`."""

import sys

if __name__ == "__main__":
    if not sys.flags.safe_path:
        # The working folder comes first, where a file such as random.py would hide Python's own.
        sys.path.append(sys.path.pop(0))

    from .cli import main

    raise SystemExit(main())
