import sys

from newscomm_shared.cli import main

sys.exit(main())
