"""The writes that choose a writer, and give it work."""

from helix.errors import HelixError
from helix.store.config_file import change_setting
from helix.store.daemon import ensure_daemon
from helix.store.reading_list import ReadingList
from helix.text.formatting import plural
from helix.ui.writes.orders import Done, Order
from helix.writer.writer import Writer
from pipelines.learn.unread import unread_talks

# The writer comes last, so that none is chosen if its limit is refused.
WRITERS_SETTINGS = ("daily_tokens", "model", "writer")


def choose_writer(writer: Writer, order: Order) -> Done:
    reader = writer.reader
    for name in WRITERS_SETTINGS:
        if name in order.settings:
            change_setting(reader.home, f"learn.{name}", order.settings[name].strip() or None)
    ensure_daemon(reader.home)
    is_chosen = reader.config.learn.writer != "none"
    return Done(f"The writer is {reader.config.writer}" if is_chosen else "No writer is used")


def read_past(writer: Writer, _: Order) -> Done:
    """Have the writer read the conversations from before it was chosen, in the background."""
    reader = writer.reader
    if reader.config.learn.writer == "none":
        raise HelixError("no writer is chosen; choose one first")
    progress = ReadingList(reader.view().store)
    names = {talk.conversation for talk in unread_talks(reader, progress)}
    progress.queue(names)
    ensure_daemon(reader.home)
    return Done(f"The writer will read {plural(len(names), 'conversation')}, in the background")
