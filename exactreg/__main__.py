from exactreg.cli import main

main()
