"""Reading what a player typed into an order, or refusing it. It never guesses.

>>> from mushbridge.config import Limits
>>> from mushbridge.grammar.reader import OrderReader
>>> from mushbridge.grammar.sheet import Sheet
>>> from mushbridge.protocol.messages import SheetText
>>> from mushbridge.rulebook.library import Library
>>> sheet = Sheet(SheetText("Dexterity:3|Brawl:2"))
>>> reader = OrderReader({"v20": Library().load("v20")}, Limits(), sheet)
>>> order = reader.read(reader.typed("/wp dex + brawl @ 7=Bob # a punch"))
>>> attempt = order.side.attempt
>>> order.kind, attempt.size, attempt.difficulty, attempt.options, order.names, order.reason
('single', 5, 7, ('wp',), 'Bob', 'a punch')

The whole grammar, with the module that reads each part. [x] may be left out, {x} may be repeated,
and case never matters.

    typed.py    request    = {switch} roll [reason]
                switch     = "/" name ["=" number]            a ruleset's name is one too
                reason     = "#" text  |  text in quotes

    reader.py   roll       = saved name [more terms] {clause}  |  whole roll

    parser.py   whole roll = [character "/"] sum {clause}     each kind of clause once at most
                clause     = at sum                           a difficulty
                           | (versus | "=") sum               the same, if a number comes first
                           | versus sum ("dice" | at sum)     an NPC with no name
                           | versus name ["/" sum [at sum]]   a challenge, or an NPC and its pool
                           | "=" names                        the audience, which names.py reads
                at         = "@" | "at" | "diff" | "difficulty" | "dc" | "target"
                versus     = "vs" | "v" | "versus" | "against"

    sums.py     sum        = {sign} product {sign {sign} product}
                sign       = "+" | "-" | "plus" | "minus"
                product    = factor {("*" | "/") factor}
                factor     = (number | stat | earlier | [number] dice | "(" sum ")" [dice]) {filler}
                earlier    = "last" | "result" number
                filler     = "dice" | "die" | "d" | "pool" | "skill" | "roll" | "of" | "please"
                dice       = "d" (number | "%" | "F") {suffix}
                suffix     = "!" [(">" | ">=") number]                           explode
                           | ("k" | "kh" | "kl" | "dh" | "dl") number            keep or drop
                           | ("r" | "ro") number                                 roll again
                           | (">" | ">=" | "<" | "<=") number ["f" number]       count

    sheet.py    stat       = name {("." | "/") specialty}     each whole, or by a unique start

Text that fits two ways is refused, with the forms that fit only one. `foreign.py` does the same for
other rollers' notations, and `own_dice.py` for a ruleset's own. `listing.py`, `layout.py`,
`modifiers.py` and `sheet_switches.py` read what the game's hooks give for a sheet.
"""
