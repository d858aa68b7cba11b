from gift.cli import main

main(prog_name="gift")
