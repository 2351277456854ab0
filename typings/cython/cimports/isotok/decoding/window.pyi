from typing import TypeAlias

from isotok.decoding.window import Window as Window
from isotok.decoding.window import restore as restore

Outlook: TypeAlias = int
UNKNOWN: Outlook
BROKEN: Outlook
NOTHING_NEW: Outlook
