"""RhostMUSH, which stores every character beyond ASCII as markup such as %<u65e5>."""

import re

from mushbridge.game.dialect import (
    HAS_RELAY,
    PRIVACY,
    QUEUE_LIMIT,
    RELAY,
    USER_LOCK,
    Dialect,
    Need,
    Step,
    flag,
)

_CHARACTER = re.compile(r"%<u([0-9a-fA-F]{4,6})>")
# ROYALTY cannot trigger what an immortal owns, so the relay belongs to whoever installs. Its use
# lock keeps it from hearing anyone but the bridge object.
_ARGUMENTS = ",".join(f"u(%#/ARGUMENT,{place})" for place in range(10))
_TRIGGER = f"^callback:@assert strmatch(%#,{{bridge}});@trigger/quiet %qh={_ARGUMENTS}"
_NO_RELAY = (f"@switch/inline {HAS_RELAY}=1,{{@destroy/override {RELAY}}}",)
_MAKE_RELAY = Step(
    "the relay, which runs callbacks",
    f"cand({HAS_RELAY},strmatch(owner({RELAY}),%#),hasflag({RELAY},inherit),"
    f"hasflag({RELAY},monitor),not(hasflag({RELAY},halt)),gt(strlen(lock({RELAY}/use)),0),"
    f"hasflag({RELAY}/MUSHBRIDGE.TRIGGER,visual))",
    (
        *_NO_RELAY,
        "@create Dice Relay",
        "@switch/inline 1=1,{@set {bridge}=RELAY:[lastcreate(me,t)]}",
        f"&MUSHBRIDGE.TRIGGER {RELAY}={_TRIGGER}",
        f"@set {RELAY}/MUSHBRIDGE.TRIGGER=visual",
        f"@switch/inline 1=1,{{@lock/use {RELAY}=={{bridge}}}}",
        f"@set {RELAY}=inherit monitor !no_command !visual !parent_ok !chown_ok !destroy_ok",
        f"@teleport {RELAY}={{keeper}}",
    ),
)


class RhostMUSH(Dialect):
    key = "rhostmush"
    name = "RhostMUSH"
    version = r"RhostMUSH "
    line_bytes = 7900
    # A command may have a thousand side effects, and a reply can use several.
    batch_items = 80
    encoding = "utf-8"
    refusals = ("does not exist, or has a different password",)
    store = "@switch/inline 1=1,{{@set {target}={attribute}:{value}}}"
    keeper_mark = Step(
        "free money and quota for the object's owner",
        "hasflag({keeper},free)",
        ("@set {keeper}=free", "@power/guild {keeper}=free_quota"),
    )
    privileges = (
        QUEUE_LIMIT,
        # No power reads attributes that start with _, so the object inherits its owner's rank.
        flag("{keeper}", "!wanderer royalty no_connect", "the keeper's flags"),
        flag("{bridge}", "inherit sidefx", "the object's flags"),
        # A game may give new objects any flag. These would leak the secret or garble the wire.
        PRIVACY,
        flag("{bot}", "!nospoof !jump_ok !enter_ok", "the bot's flags"),
        flag("{room}", "!jump_ok !abode !link_ok !chown_ok", "the room's flags"),
        USER_LOCK,
        _MAKE_RELAY,
    )
    side_effects = "eq(words(setinter(config(sideeffects_txt),SET PEMIT OEMIT)),3)"
    side_effects_help = "Add the line 'sideeffects SET PEMIT OEMIT' to netrhost.conf and @reboot."
    cautions = (
        Need(
            "commands",
            "add(0,0)",
            "An object in a room can take that room's rolls with a $-command of its own.",
            "RhostMUSH cannot prevent that. Players can check any result with /verify.",
        ),
    )
    # Only an immortal can give ROYALTY.
    is_wizard = "gte(bittype(me),6)"
    wizard_rank = "an immortal"
    doomed_flag = "byeroom"
    destroy_thing = ("@destroy/override {target}",)
    tidy = _NO_RELAY
    destroy_player = ("@set {target}=!royalty", "@nuke {target}")
    master_room_help = "add the line 'master_room N' to netrhost.conf and @reboot"

    def escape(self, text: str) -> str:
        return super().escape(re.sub(r"[%\\]|[^\0-\x7f]", _markup, text))

    def unescape(self, text: str) -> str:
        typed = text.replace("~x", "%").replace("~y", "\\").replace("~t", "~")
        return _CHARACTER.sub(_character, typed)


def _markup(letter: re.Match[str]) -> str:
    code = ord(letter[0])
    return f"%<{code:03d}>" if code < 0x80 else f"%<u{code:04x}>"


def _character(markup: re.Match[str]) -> str:
    """Rhost never stores ASCII this way, so such markup was typed, and stays as typed."""
    code = int(markup[1], 16)
    real = 0xA0 <= code <= 0x10FFFF and not 0xD800 <= code <= 0xDFFF
    return chr(code) if real else markup[0]
