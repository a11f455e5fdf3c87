from tetris_suite.cli.main import main

main()
