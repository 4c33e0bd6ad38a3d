"""`python -m racekit`, for when the scripts folder is not on the PATH."""

from racekit.cli import main

if __name__ == "__main__":
    main(prog_name="racekit")
