from zelit.harness.probe.__main__ import main

main()
