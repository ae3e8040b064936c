"""`python -m saddlewalk`"""

from saddlewalk.cli import main

main()
