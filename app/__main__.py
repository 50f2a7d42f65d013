import sys

from layervote.cli import main

sys.exit(main())
