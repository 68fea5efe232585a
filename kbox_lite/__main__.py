from kbox_lite.cli import main

main()
