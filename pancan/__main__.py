from pancan.cli import main

main()
