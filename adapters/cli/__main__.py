"""`python -m adapters.cli` is `unbraid`."""

from adapters.cli import main

if __name__ == "__main__":
    main()
