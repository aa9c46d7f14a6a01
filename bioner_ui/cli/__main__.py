from bioner_ui.cli import main

main()
