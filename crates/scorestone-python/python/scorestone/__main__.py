"""`python -m scorestone` is the `scorestone` command."""

from ._native import main

raise SystemExit(main())
