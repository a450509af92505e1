from causalnlp_cli.app import program

program()
