import sys

from facelib.cli.main import main

sys.exit(main())
