"""RhostMUSH, which stores every character beyond ASCII as markup such as %<u65e5>."""

import re

from mushbridge.game.dialect import HAS_RELAY, QUEUE_LIMIT, RELAY, USER_LOCK, Dialect, levels
from mushbridge.game.steps import Need, Step, at_least, flag, not_set

_CHARACTER = re.compile(r"%<u([0-9a-fA-F]{4,6})>")
# ROYALTY cannot trigger what an immortal owns, so the relay belongs to whoever installs. Its use
# lock keeps it from hearing anyone but the bridge object.
_ARGUMENTS = ",".join(f"u(%#/ARGUMENT,{place})" for place in range(10))
_TRIGGER = f"^callback:@assert strmatch(%#,{{bridge}});@trigger/quiet %qh={_ARGUMENTS}"
# A game can have each new object copied from a model, locks and all.
_BLANK = (
    "@dolist/inline setdiff(lflags({it}),PLAYER THING ROOM CONNECTED)=@set {it}=!##",
    "@toggle/clear {it}",
    "@dolist/inline use page speech enter tport user=@unlock/## {it}",
    "@switch/inline type({it})=THING,{@wipe {it}}",
)
_UNZONE = "@zone/purge {it}"
# The game drops a fourth @ahear in a second, but no ^-listen. So the object wakes itself through
# the bot's room. See WAKE, in conf/softcode/shelves.mush.
_WAKE = "^* *:@assert strmatch(%#,{bridge});@trigger/quiet %#/AMHEAR=%1"
_WAKING = Step(
    "the room's part in starting a round",
    "cand(strmatch(get({room}/MUSHBRIDGE.WAKE),*{bridge}*),hasflag({room},monitor),"
    "hasflag({room},inherit),not(hasflag({room},halt)),not(hasflag({room},no_command)))",
    (f"&MUSHBRIDGE.WAKE {{room}}={_WAKE}", "@set {room}=monitor inherit !halt !no_command"),
)
_NO_RELAY = (f"@switch/inline {HAS_RELAY}=1,{{@destroy/override {RELAY}}}",)
_CREATE, _CREATED = Dialect.build("create", "Dice Relay")
_MAKE_RELAY = Step(
    "the relay, which runs callbacks",
    f"cand({HAS_RELAY},strmatch(owner({RELAY}),%#),hasflag({RELAY},inherit),"
    f"hasflag({RELAY},monitor),not(hasflag({RELAY},halt)),gt(strlen(lock({RELAY}/use)),0),"
    f"strmatch(get({RELAY}/MUSHBRIDGE.TRIGGER),*{{bridge}}*),"
    f"hasflag({RELAY}/MUSHBRIDGE.TRIGGER,visual))",
    (
        *_NO_RELAY,
        *_CREATE,
        f"@switch/inline 1=1,{{@set {{bridge}}=RELAY:{_CREATED}}}",
        *(command.replace("{it}", RELAY) for command in (*_BLANK, _UNZONE, "@parent {it}=")),
        f"&MUSHBRIDGE.TRIGGER {RELAY}={_TRIGGER}",
        f"@set {RELAY}/MUSHBRIDGE.TRIGGER=visual",
        f"@switch/inline 1=1,{{@lock/use {RELAY}=={{bridge}}}}",
        f"@set {RELAY}=inherit monitor",
        # Not even an immortal can tell where something is without perceiving it.
        f"@txlevel {RELAY}=[listrlevels()]",
        f"@teleport {RELAY}={{keeper}}",
    ),
)


def _side_effects(it: str, name: str) -> Step:
    """With global_sideeffects on, the flag means the opposite."""
    return Step(
        f"the {name}'s SIDEFX flag",
        f"neq(hasflag({it},sidefx),config(global_sideeffects))",
        (f"@set {it}=sidefx", f"@switch/inline config(global_sideeffects)=1,@set {it}=!sidefx"),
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
    keeper_mark = flag("{keeper}", "free", "free money for the object's owner")
    quota = Step(
        "free quota for the object's owner",
        "gt(member(lpowers({keeper}),FREE_QUOTA),0)",
        ("@power/guild {keeper}=free_quota",),
    )
    privileges = (
        QUEUE_LIMIT,
        # No power reads attributes that start with _, so the object inherits its owner's rank.
        flag("{keeper}", "!wanderer royalty no_connect", "the keeper's flags"),
        flag("{bridge}", "inherit !enter_ok", "the object's flags"),
        _side_effects("{bridge}", "object"),
        flag("{bot}", "no_command !enter_ok !nospoof", "the bot's flags"),
        _WAKING,
        USER_LOCK,
        _MAKE_RELAY,
        _side_effects(RELAY, "relay"),
        levels("{bridge}", "{bot}", RELAY),
    )
    blank = _BLANK
    harmful_flags = (
        "immortal royalty councilor architect guildmaster inherit visual parent_ok chown_ok "
        "destroy_ok jump_ok abode link_ok control_ok zonemaster audible monitor puppet verbose "
        "trace suspect slave fubar guest no_code spammonitor no_pester"
    )
    harmful_locks = "twink control zonewiz chown parent"
    chosen = {
        "{bridge}": "inherit powers",
        "{keeper}": "royalty powers",
        "{bot}": "",
        "{room}": "inherit monitor",
        RELAY: "inherit monitor",
    }
    # Under safer_ufun, any other attribute runs with no more rank than whoever evaluates it.
    public_flags = clerk_flags = ("visual", "unsafe")
    unzone = _UNZONE
    unpower = "@power/purge {it}"
    make_room = ("@wipe {bridge}/TABLE.?.*",)
    settings = (
        at_least("vlimit", 400, "for the attributes that the object makes"),
        at_least("sidefx_maxcalls", 1000, "for a busy room's rolls"),
        at_least("iter_loop_max", 10000, "for a busy room's rolls"),
        not_set("restrict_sidefx", "6 7", "keeps side effects from royalty", "5"),
        not_set("public_flags", "0", "hides the relay from the object", "1"),
        not_set("reality_locktype", "4 5", "can keep the dice from all but staff", "2"),
    )
    installer_needs = (
        Need(
            "spam monitor",
            "not(hasflag(me,spammonitor))",
            "That character is SPAMMONITOR, so the game would drop most of install's commands.",
            "Type @set me=!spammonitor first. You can set it again afterwards.",
        ),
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
        not_set(
            "enable_tstamps",
            "0",
            "lets a new player who gets a destroyed one's dbref see that one's private rolls",
            "1",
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
