from noisesweep.cli.main import main

main()
