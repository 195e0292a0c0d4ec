"""`python -m scorestone` is the `scorestone` command."""

from ._native import main

if __name__ == "__main__":
    raise SystemExit(main())
