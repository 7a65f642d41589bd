"""What zelit's emulated card prints. Its other lines only show that a log came from it."""

from zelit.trace import layers
from zelit.trace.dialects.trouble import Trouble
from zelit.trace.remarks import CARD_ERROR, CARD_UNSUPPORTED, PAGE_FAULT

_ERROR = Trouble(
    CARD_ERROR,
    layers.CARD,
    "Run it again with `--device reference`. If it works there, look at the driver's request that "
    "the card names.",
)
_UNSUPPORTED = Trouble(
    CARD_UNSUPPORTED,
    layers.CARD,
    "This run says nothing of the stack. Use `--device reference`, or a GPU.",
)
_PAGE_FAULT = Trouble(
    PAGE_FAULT,
    layers.CALLER,
    "Look for memory that was freed, or belongs to another device, while a command used it.",
)

FORMS = [
    _ERROR.form("zelit-card: error:", "the emulated card reports an error"),
    _UNSUPPORTED.form(
        "zelit-card: unsupported:", "the emulated card lacks something that was used"
    ),
    _PAGE_FAULT.form("zelit-card: page fault:", "a page fault on the emulated card"),
]
