"""The protocol, written down once: every record that is read by position, and its fields in order.

`game.wire` reads the object's lines by these names, `game.batch` writes the bot's, and
`game.softcode` gives the same names to conf/softcode. docs/protocol.md shows them in use.

Each field stands under the wire version that brought it. Installed softcode must go on working, so
a field is never moved or taken out: a new one goes at the end.
"""

from collections.abc import Sequence
from typing import Any

# The version that today's softcode speaks. `version1` and `version2` adapt those before it.
VERSION = 3


class Layout:
    """One kind of record. Its fields are named in `v1`, `v2` and `v3`, and parted by `separator`.

    A # after a name marks a whole number, and a ? marks a flag, which is 1 for yes. A record with
    a `kind` starts with that word, by which its reader tells it from the others.
    """

    def __init__(
        self, separator: str, kind: str = "", *, v1: str = "", v2: str = "", v3: str = ""
    ) -> None:
        self.separator, self.kind, self.v1, self.v2 = separator, kind, v1, v2
        marked = f"{'kind' if kind else ''} {v1} {v2} {v3}".split()
        self.fields = tuple(name.rstrip("#?") for name in marked)
        self.numbers = {name[:-1] for name in marked if name.endswith("#")}
        self.flags = {name[:-1] for name in marked if name.endswith("?")}

    def read(self, values: Sequence[str]) -> dict[str, Any]:
        """A record's fields by name, as far as its values go."""
        said: dict[str, Any] = dict(zip(self.fields, values, strict=False))
        said.pop("kind", None)
        said |= {name: int(said[name]) for name in self.numbers & said.keys()}
        return said | {name: said[name] == "1" for name in self.flags & said.keys()}


# ---- What the object keeps ---------------------------------------------------------------------

# A request that awaits its reply. `who` is the asker's identity, or !shelf:entry for a request
# from a shelf. `told` is 1 once they know that it is slow. A sweep adds the `fate`.
NOTE = Layout("/", v1="ticket who time told fate")
SHELVED_NOTE = Layout("!", v2="ticket shelf")

# The copy of the table. `side` is which of two is live, and `mark` is a digest of the whole copy.
# Of the pools, `tabled` is the largest that has rows. `tops` is each category's highest score, from
# the worst up, and `words` and `colours` go with those. `most_offline` is the largest offline pool,
# or 0 for no offline rolls. `table` and `rules` are the starts of digests.
POOLS = Layout(" ", v2="smallest largest tabled")
TABLE_RULES = Layout(
    " ",
    v2=f"{POOLS.v2} tops words colours most_offline difficulty longest_reason ruleset table rules",
)
TABLE = Layout(" ", v2=f"side mark {TABLE_RULES.v2}")
# Where there is no table, `smallest` is 0. `needs` is "sheet" if even plain numbers need the sheet.
NO_RULES = Layout(" ", v2="smallest why", v3="needs")
NO_TABLE = Layout(" ", v2=f"side mark {NO_RULES.v2}", v3="needs")

# Whether a roller is in a room and not an object, and how many others are there.
PLACE = Layout(" ", v2="in_room others")
# An offline roll. Its `nonce` is a ticket, which names it for ever. `faces` has a / before each.
DICE = Layout(" ", v2="pool# difficulty# d1000# faces score#")
DRAWN = Layout(" ", v2=f"nonce drawn_at# player room {PLACE.v2} {DICE.v2} ruleset table rules")

# The first field of a body on each shelf: an offline roll, a call, and a charge.
KEPT = Layout(" ", v2=f"{DRAWN.v2} colour category")
CALL_BODY = Layout(" ", v2="object attribute caller roller")
CHARGE = Layout(" ", v2="payer ticket")

# What the clerk says of a job: two dbrefs, the number of its next comment, and who may add one.
JOB = Layout(" ", v3="database job comments allowed")


# ---- From the object to the bot ----------------------------------------------------------------

# Each line has a signed header, which is one of the records below, and then these pieces of text.
# A header's last field takes all the words that are left.
PIECES = ("names", "text", "modifiers", "stats")

# A typed request. `hooks` is a digit for each of `hooks.ANNOUNCED`, then each TO hook after a /.
# A player who is `gagged` may not speak at all, and one who is `silenced` not in this room.
ROLL = Layout(
    " ",
    "roll",
    v1="ticket nonce time# player room staff? hooks daemon",
    v2=PLACE.v2,
    v3="gagged? silenced?",
)
# A call is the same, with another kind and these at its end.
CALLER = Layout(" ", v2="is_player? caller")
CALL = Layout(" ", "call", v2=f"{ROLL.v1} {ROLL.v2}", v3="gagged? silenced?")
OFFLINE = Layout(" ", "offline", v2=f"ticket time# hooks daemon {DRAWN.v2}")
PAID = Layout(" ", "paid", v2="ticket time# daemon player paid_ticket")

QUOTA = Layout(" ", v2="burst# refill# milliseconds#")
ACK = Layout(" ", "ack", v1="batch time# highest# daemon connected# limit", v2="done# quota")

# The answers to a look-up and to a hook. `players` has an identity or a dash for each name.
FOUND = Layout(" ", "found", v2="ticket question players")
SAID = Layout(" ", "said", v2="ticket question went")
# In a look-up's text, each identity that belongs to one of these sets follows its sign.
SIGNS = {"near": "+", "away": "-", "things": "*"}
# A notice has been shown. Its text lists the dbrefs that were told.
TOLD = Layout(" ", "told", v3="name")

# The object's report on itself, for doctor. Its names give each object's strays, and its text the
# hooks that are set.
REPORT = Layout(
    " ",
    "report",
    v1="code can_reach? can_queue? notes#",
    v2="can_act? private? rows can_call_back? kept# bot_is_staff?",
    v3="in_every_level?",
)


# ---- From the bot to the object ----------------------------------------------------------------

# A batch is this header, and then items, each after a |. The object starts an item only while it
# has called fewer than `spare` functions. Every item starts with its kind and a ticket.
BATCH = Layout("^", v1="name highest settled online daemon", v2="spare")
ITEM = Layout("^", v1="kind ticket")
NO_TICKET = "0.0"
# Where an item uses up the function calls, the object gets through this many more. Since version 3.
MORE_AFTER_A_CUT = 4

# A reply. Its `text` is for `people` and the `room`. `others` are told `aside` instead, and
# `closers` are told `closing` afterwards. A roll's own fields are there only if a hook needs them.
# `charges` is ok or refund. `to` names a TO hook, and `detail` is what followed that name.
# If it is `plain`, its text gets no header or footer.
ROLL_FIELDS = Layout("^", v1="number player name scores categories reason line")
SHOW = Layout(
    "^",
    "s",
    v1=f"ticket room people text others aside {ROLL_FIELDS.v1}",
    v2="answer charges to detail label facts closers closing",
    v3="plain",
)
# A reply's `answer`, for a request from a shelf. If nothing was rolled, `line` says why.
ANSWER = Layout("`", v2="status scores categories number line pool difficulty tags")
# Its `facts`, for FORMAT.
FACTS = Layout("`", v2="sort rolled pool difficulty dice ending tags faces")

# What the daemon says unasked. It has no ticket, and is shown once for each `name`.
NOTICE = Layout("^", "n", v3="ticket name people text")

# Look-ups: of names, each a field of its own, and of whoever is in the asker's room. `sheet` is 0,
# or to ask for the first name's sheet it is the question's id. It comes back as FOUND's `question`.
FIND = Layout("^", "f", v1="ticket sheet names")
FIND_HERE = Layout("^", "h", v2="ticket")

# A question for a hook, and the `arguments` for BEFORE and for a destination's OK. Where `declared`
# names some costs, as WP does COST.WP, those are taken in place of running BEFORE.
ASK_HOOK = Layout("^", "q", v2="ticket question hook player arguments")
COST = Layout("`", v2="switches stats pool difficulty", v3="declared")
# What the object then says of a cost that it did not take. `why` is open, or a word of the clerk's.
UNPAID = Layout(" ", v3="cost why attribute")
DESTINATION = Layout("`", v2="name detail")

# Its answers to the question SETUP. WIRING has the object's dbref; whether the clerk, the server's
# channels, the declared jobs and GMCCG's dictionary work; the hooks that are set, and those TO
# hooks that are commands; and the systems in the master room, as in jobs=#20. Each declaration
# follows it.
WIRING = Layout("|", v3="bridge clerk? channels? jobs? dictionary? is_gm? hooks commands systems")
# Of an attribute that a declaration names.
NAMED = Layout(" ", v3="can_set? has? anyone_has?")

# How fast a player may ask: the seconds that a request costs, and how far ahead they may run.
PACE = Layout("^", "p", v2="ticket seconds")
# A `piece` of the table: clear, a pool's number, or live. The last has the checksum of the `rows`,
# and the `words` of TABLE from its mark on.
COPY = Layout("^", "t", v2="ticket piece rows words")

# What doctor asks for: the report, a trial under a ticket of its own, and any player's sheet.
ASK_REPORT = Layout("^", "r", v1="ticket")
TRIAL = Layout("^", "d", v3="ticket")
ASK_SHEET = Layout("^", "c", v2="ticket proof name")
