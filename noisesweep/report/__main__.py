import sys

from noisesweep.cli.main import main

main(["report", *sys.argv[1:]])
