import sys

from amq_exporter.cli.main import main

sys.exit(main())
