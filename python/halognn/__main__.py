"""The `halognn` on the PATH. It becomes the program, which can then find this Python."""

import os
import sys

from halognn._executable import executable, reader_environment


def main() -> None:
    try:
        os.execvpe(executable(), ["halognn", *sys.argv[1:]], os.environ | reader_environment())
    except OSError as error:
        sys.exit(f"halognn: error: cannot start {executable()}: {error.strerror}")


if __name__ == "__main__":
    main()
