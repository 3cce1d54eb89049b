"""`/team`: asking for help with a roll, which is made once the helpers have answered.

It is an ask whose answers are kept, and not rolled. The leader's side is fixed when they ask, and
each helper's when they answer. Nothing is drawn or paid for until all are rolled together.
"""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from msgspec import structs

from mushbridge import kinds
from mushbridge.basics.errors import Forbidden, Malformed, Refusal
from mushbridge.basics.recorded import Player, Span, Text, join
from mushbridge.basics.words import listed, percent
from mushbridge.commands import asks, cast, gm, hooks, invitations
from mushbridge.commands.context import Context, SlowWork, command, together
from mushbridge.commands.drawing import (
    Circumstances,
    Roller,
    check_earlier,
    circumstances_of,
    make_roll,
    pay,
)
from mushbridge.dice.distribution import ONE_QUERY, Budget
from mushbridge.grammar import names
from mushbridge.grammar.orders import Order, Side
from mushbridge.grammar.size import check_size
from mushbridge.grammar.sums import SIGN
from mushbridge.grammar.typed import AUDIENCES, COUNTED, Typed, split_reason, tidy, unquoted
from mushbridge.kinds import team as teamwork
from mushbridge.kinds import wording
from mushbridge.ledger.check import MOST_THROWS
from mushbridge.ledger.invitations import AskedRoll, ChallengerSide, Invitation
from mushbridge.protocol.messages import Message, Reply
from mushbridge.rulebook.ruleset import Ruleset

MOST_HELPERS = 10


@command(
    {
        "team": [
            ("/team Bob, Carol={r}", "asks them to help with your roll"),
            ("/answer", "helps, with the same roll from your own sheet"),
            ("/answer {m}", "helps with another pool; /answer +1 adds to it"),
            ("/team go", "rolls now, with those who have answered"),
            ("/decline", "declines; or calls off your own team"),
            ("/odds/team Bob/{m}={r}", "your chances alone, and with that help"),
            "Once all have answered, everyone's dice are rolled together. It can be /extended.",
        ],
    },
    example="/team Bob, Carol={r}",
    rolls=True,
)
def team(context: Context, typed: Typed) -> Reply:
    context.needs_new_softcode("/team")
    if typed.body.lower() in ("", "go"):
        if typed.switches:
            raise Refusal("The roll was set when you asked for help, so this takes no switch.")
        if not (sent := _waiting(context)):
            raise Malformed("You have no team waiting.")
        if typed.body:
            return _go(context, sent)
        return context.say(invitations.summary(context.game, context.now, sent))
    who, roll = cast.split(typed.body)
    if not who or not roll:
        raise Malformed("Name the helpers, or write here; then = and the roll.")
    order = _leaders_order(context, replace(typed, body=roll))
    if order.audience == "blind":
        raise Refusal("A team sees its own roll, so it cannot be blind. Use /private or /staff.")
    players, left_out = asks.invitees(context, who, blind=False)
    _check_team(order, [order.side] * len(players))
    asked = AskedRoll((), _as_typed(context, roll), order.side.kept(), order.most, order.target)
    # A leader has one team at a time.
    _settle(context, earlier := _waiting(context), roll=0)
    reply = asks.invite(context, players, circumstances_of(context, order), asked, left_out)
    let_go = tuple(e.invited.id for e in earlier if e.is_waiting and e.invited not in players)
    said = Message((Span(f"{context.player.name} no longer asks you to help."),), let_go)
    return structs.replace(reply, closing=said) if let_go and not reply.closing else reply


def _leaders_order(context: Context, typed: Typed) -> Order:
    order = gm.reader(context).read(typed)
    if order.character:
        raise Refusal("A team is led by whoever asks for it, and so not by an NPC.")
    if order.kind not in (kinds.SINGLE, kinds.EXTENDED):
        raise Refusal("A team's roll can be extended, but not opposed or repeated.")
    if not order.ruleset.counts_successes(order.side.attempt):
        raise Refusal("A team adds up successes, so its roll must be a pool.")
    order.ruleset.require_team()
    return order


def _as_typed(context: Context, roll: str) -> str:
    """What the helpers are asked to roll. They cannot read the leader's saved rolls."""
    reader = context.reader()
    text = tidy(split_reason(roll, context.game.limits.reason)[0])
    if saved := reader.saved_as(text):
        if text.casefold() != saved[0].casefold():
            raise Refusal("The helpers roll it too, so give a saved roll alone, or write it out.")
        return tidy(split_reason(reader.typed(saved[1]).body, context.game.limits.reason)[0])
    return text


def _check_team(order: Order, helpers: Sequence[Side]) -> None:
    if len(helpers) > MOST_HELPERS:
        raise Refusal(f"That is {len(helpers)} helpers; the limit is {MOST_HELPERS}.")
    if (throws := order.most * (1 + len(helpers))) > MOST_THROWS:
        raise Refusal(f"That could be {throws} throws in all; the limit is {MOST_THROWS}.")
    check_size(order.ruleset, [order.side, *helpers], order.most)


def _waiting(context: Context) -> list[Invitation]:
    """All of the asker's latest team, unless it is rolled, called off, or long expired."""
    kept = context.records.invitations
    latest = kept.last_ask(context.player, of_a_team=True)
    sent = kept.sent_with(latest) if latest else []
    # After its summary, the leader has as long again to go ahead.
    is_late = latest and context.now > latest.expires + context.game.limits.challenge_seconds
    return [] if is_late or any(each.is_settled for each in sent) else sent


def join_in(context: Context, invitation: Invitation, typed: Typed) -> Reply:
    """A helper's answer: nothing, something to add to the roll, or a pool of their own."""
    (asked, leading), kept = _terms(invitation), context.records.invitations
    asks.check_unchanged(context, invitation)
    order = _helpers_order(context, invitation, typed)
    sent = kept.sent_with(invitation)
    members = [invitation.asker, *(each.invited for each in sent)]
    circumstances = _circumstances(context, invitation)
    if not _is_own_pool(typed.body):
        # The leader chose the terms, so the helper has not chosen to pass on a private result.
        circumstances = replace(circumstances, asked_by=invitation.asker)
    check_earlier(context, circumstances, members)
    others = [Side.of(each.helping) for each in sent if each.helping]
    check_size(order.ruleset, [Side.of(leading), order.side, *others], asked.most)
    # BEFORE is told that the helper's roll is extended, or private, as the leader's is.
    shared = (each for each in leading.switches if each.partition("=")[0] in (*COUNTED, *AUDIENCES))
    side = structs.replace(order.side, switches=(*order.side.switches, *shared))
    kept.keep(structs.replace(invitation, state="agreed", helping=side.kept()))
    if rolled := go_if_ready(context, invitation):
        return rolled
    awaited = [each.invited.name for each in kept.sent_with(invitation) if each.state == "open"]
    said = (
        f"{context.player.name} will help {invitation.asker.name} with "
        f"{wording.in_short(order.ruleset, side.attempt)}. Waiting for {listed(awaited)}; or "
        f"{invitation.asker.name} can type {context.game.command}/team go."
    )
    return Reply(Message((Span(said),), (invitation.asker.id, context.player.id)))


def _helpers_order(context: Context, invitation: Invitation, typed: Typed) -> Order:
    reader, (asked, leading) = context.reader(), _terms(invitation)
    difficulty = leading.attempt.difficulty
    text, reason = split_reason(typed.body, context.game.limits.reason)
    if reason:
        raise Refusal(f"The reason for a team's roll is {invitation.asker.name}'s to give.")
    if typed.ruleset not in (None, invitation.ruleset):
        raise Refusal(f"The roll is under {invitation.ruleset}, for the whole team.")
    typed = replace(typed, ruleset=None)
    try:
        if _is_own_pool(text):
            order = reader.read(replace(typed, ruleset=invitation.ruleset), difficulty)
            is_plain = order.kind == kinds.SINGLE and order.audience == "room"
            if not is_plain or order.side.attempt.difficulty != difficulty:
                raise Refusal("The leader set the terms and the audience. Give only your pool.")
        else:
            order = reader.read_adding(Typed({}, invitation.ruleset, asked.text), typed, difficulty)
        if order.side.attempt.handfuls:
            raise Refusal("A helper rolls a pool, and not plain dice.")
    except Forbidden:
        raise
    except Refusal as refusal:
        command = context.game.command
        raise Refusal(
            f"{refusal} Help with {command}/answer POOL, or pass: {command}/decline"
        ) from None
    return order


def _is_own_pool(answer: str) -> bool:
    pool = answer.partition("#")[0].strip()
    return bool(pool) and not SIGN.match(pool)


def go_if_ready(context: Context, invitation: Invitation) -> Reply | None:
    """The roll, if everyone has now answered and someone will help."""
    sent = context.records.invitations.sent_with(invitation)
    states = {each.state for each in sent}
    return _go(context, sent) if "agreed" in states and "open" not in states else None


def _go(context: Context, sent: Sequence[Invitation]) -> Reply:
    first, (asked, leading) = sent[0], _terms(sent[0])
    agreed = [
        (each.invited, each.helping) for each in sent if each.state == "agreed" and each.helping
    ]
    try:
        circumstances = _circumstances(context, first)
        leader = _paid(context, circumstances, first.asker, leading)
        hooks.check_destination(context, first.destination, first.asker)
    except Refusal as why:
        return _called_off(context, sent, str(why))

    refused: dict[Player, str] = {}

    def helper(member: tuple[Player, ChallengerSide]) -> Roller | None:
        try:
            return _paid(context, circumstances, *member)
        except Refusal as why:
            refused[member[0]] = str(why).removesuffix(" Nothing was rolled.")
            return None

    helpers = list(filter(None, together(helper, agreed)))
    alone = kinds.EXTENDED if asked.most > 1 or asked.target else kinds.SINGLE
    kind, rollers = kinds.TEAM if helpers else alone, [leader, *helpers]
    reply = make_roll(context, circumstances, kind, rollers, asked.most, asked.target)
    _settle(context, sent, reply.roll)
    return _leaving_out(reply, first.asker, refused) if refused else reply


def _leaving_out(reply: Reply, leader: Player, refused: dict[Player, str]) -> Reply:
    """The reply, telling of helpers who could not pay. Why is each one's own business."""
    said = Span(f"The game would not allow {listed(each.name for each in refused)} to help.")
    everyone = Message((said,), (leader.id, *(each.id for each in refused)))
    # A reply has room for only one more message.
    player, why = next(iter(refused.items()))
    return structs.replace(reply, aside=everyone, closing=Message((Span(why),), (player.id,)))


def _paid(context: Context, where: Circumstances, player: Player, kept: ChallengerSide) -> Roller:
    # The rules may have changed since.
    where.ruleset.require_team()
    where.ruleset.settle(kept.attempt)
    side = Side.of(kept)
    roller = Roller(player.name, player, structs.replace(side, switches=(*side.switches, "team")))
    pay(context, where, roller)
    return roller


def _terms(invitation: Invitation) -> tuple[AskedRoll, ChallengerSide]:
    """What was asked for, and the leader's side of it."""
    assert invitation.asked
    assert invitation.asked.leading
    return invitation.asked, invitation.asked.leading


def _circumstances(context: Context, invitation: Invitation) -> Circumstances:
    ruleset = context.reader().ruleset(invitation.ruleset)
    return invitations.circumstances_of(context, invitation, ruleset, "")


def _settle(context: Context, sent: Sequence[Invitation], roll: int) -> None:
    """End the team. Whoever did not help stays on record as such, so that none can be pestered."""
    for each in sent:
        state = "rolled" if roll and each.state == "agreed" else each.state
        state = "withdrawn" if state in ("open", "agreed") else state
        context.records.invitations.keep(structs.replace(each, state=state, is_settled=True))


def _called_off(context: Context, sent: Sequence[Invitation], why: str) -> Reply:
    """The game will not allow the leader's side. Only they are told why."""
    _settle(context, sent, roll=0)
    leader = sent[0].asker
    helpers = {each.invited.id for each in sent if each.state == "agreed"} | {context.player.id}
    told = Span(f"The game would not allow {leader.name}'s part, so the team's roll is off.")
    private = Message((Span(f"Your team's roll is off. {why}"),), (leader.id,))
    others = tuple(sorted(helpers - {leader.id}))
    return Reply(private, Message((told,), others) if others else None)


@command({}, example="/odds/team Bob/{m}={r}", rolls=True)
def odds(context: Context, typed: Typed) -> SlowWork:
    """A helper's sheet is their own, so one with no pool given is taken to have the leader's."""
    who, roll = cast.split(typed.body)
    if not who or not roll:
        raise Malformed("Name each helper with their pool, then = and the roll.")
    order = _leaders_order(context, replace(typed, body=roll))
    if order.kind != kinds.SINGLE:
        raise Refusal("Odds are for one roll, so leave out /extended.")
    ruleset, leader = order.ruleset, order.side.attempt

    def helper(piece: str) -> tuple[str, Side]:
        name, slash, pool = piece.partition("/")
        own = Typed({}, ruleset.name, pool if slash else str(leader.size))
        side = gm.reader(context).read_for(unquoted(tidy(name)), own, leader.difficulty).side
        if side.attempt.handfuls or side.attempt.difficulty != leader.difficulty:
            raise Refusal("Each helper rolls a pool, at the leader's difficulty.")
        guess = "" if slash else ", if the same as yours"
        return f"{unquoted(tidy(name))}: {wording.in_short(ruleset, side.attempt)}{guess}", side

    pieces = names.in_list(who)
    if not pieces or cast.HERE in map(str.lower, pieces):
        raise Malformed("Name each helper with their pool, then = and the roll.")
    _check_team(order, [order.side] * len(pieces))
    helpers = together(helper, pieces)
    rolled = wording.working(ruleset, leader, order.side.terms)
    title = [f"Odds for {rolled}{wording.conditions(ruleset, leader, named=True)}, helped by:"]
    title += [f"  {said}" for said, _ in helpers]

    def work() -> Reply:
        budget, attempts = Budget(8 * ONE_QUERY), [side.attempt for _, side in helpers]
        both = [teamwork.odds(ruleset, leader, each, budget) for each in ([], attempts)]
        if context.plainly:
            return context.say("\n".join([_in_words(both), *title]))
        return context.say(join([*title, _side_by_side(ruleset, both)], "\n"))

    return work


def _in_words(both: list[tuple[dict[str, Fraction], Fraction]]) -> str:
    (alone, alone_mean), (helped, mean) = both
    each = (f"{word} {percent(p)}, alone {percent(alone[word])}." for word, p in helped.items())
    average = f"{float(mean):.2f} successes on average, alone {float(alone_mean):.2f}."
    return " ".join(["With help:", average, *each])


def _side_by_side(ruleset: Ruleset, both: list[tuple[dict[str, Fraction], Fraction]]) -> Text:
    colours = {each.word: each.colour for each in ruleset.definition.categories}
    if ruleset.team.botch == "ruins" and ruleset.botch:
        colours.setdefault(ruleset.botch, ruleset.system.tags.get(ruleset.botch, "none"))
    width = max(map(len, [*colours, "Mean successes"]))
    rows: list[str | Text] = [f"  {'':<{width}}  {'Alone':>7}  {'Helped':>7}"]
    for word, colour in colours.items():
        cells = "".join(f"  {percent(chances[word]):>7}" for chances, _ in both)
        rows.append(join(["  ", (Span(word, colour),), " " * (width - len(word)), cells]))
    means = "".join(f"  {float(mean):>7.2f}" for _, mean in both)
    return join([*rows, f"  {'Mean successes':<{width}}{means}"], "\n")
