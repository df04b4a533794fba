from glyphtf.cli import main

main()
