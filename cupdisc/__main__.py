from cupdisc.cli import main

main(prog_name="cupdisc")
