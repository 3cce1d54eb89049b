"""Where a roll was made and who was there, so that one made alone cannot pass for a scene's."""

from mushbridge.basics.recorded import MOST_COUNTED, Roll
from mushbridge.basics.words import count, listed


def whereabouts(roll: Roll, reader_room: str | None = None, may_know: bool = False) -> str:
    """Anyone is told whether it was in `reader_room`, but its dbref only if they `may_know`."""
    if roll.audience == "code":
        return "Nobody was shown it. Its result went only to the code that asked for it."
    if not roll.public:
        readers = [count(len(roll.readers), "player")] if roll.readers else []
        staff = ["staff"] if roll.sent_to_staff else []
        hook = [str(roll.destination)] if roll.destination else []
        return f"No room saw it. It was sent only to {listed(readers + hook + staff)}."
    place, here = roll.place, reader_room == roll.room
    where = "inside an object" if place and place.in_object else "in a room"
    if here:
        where = "here"
    elif may_know:
        where += f" ({roll.room})"
    if reader_room and not here:
        where += " other than where you are"
    if not place or not roll.outcome:
        return f"Made {where}. Who was there was not recorded."
    asker = (roll.player if roll.outcome.called else roll.outcome.asker).name
    if place.others is None:
        return f"Made {where}. {asker} answered from elsewhere, so who saw it is not known."
    others = count(place.others, "player") if place.others else "nobody"
    if place.others >= MOST_COUNTED:
        others = f"{MOST_COUNTED} or more players"
    return f"Made {where}, with {others} there besides {asker}."
