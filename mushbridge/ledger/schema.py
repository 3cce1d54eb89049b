"""The ledger's tables. Migration N leads from version N to N + 1; never edit an old one."""

APPLICATION_ID = 0x4D425247

# The index that throws.py keeps. It is part of migration 2, and so must not be edited either.
# {place} is main; or temp, for reading a ledger that is not yet migrated.
THROW_INDEX = """
    CREATE TABLE {place}.falls (
        id INTEGER PRIMARY KEY, game TEXT, ruleset TEXT, size INTEGER, difficulty INTEGER,
        rules TEXT, options TEXT, public INTEGER, came_to BLOB
    );
    CREATE INDEX {place}.falls_by_attempt
        ON falls (game, ruleset, size, difficulty, rules, options, public, came_to);

    -- place is the throw's place in its roll.
    CREATE TABLE {place}.throws (
        fall INTEGER, time INTEGER, number INTEGER, place INTEGER, player TEXT, d1000 INTEGER,
        PRIMARY KEY (fall, time, number, place)
    ) WITHOUT ROWID;
    CREATE INDEX {place}.throws_by_player ON throws (player, fall, time);

    -- Who last rolled under each name, in public and otherwise, and from which roll on.
    CREATE TABLE {place}.names (
        game TEXT, name TEXT, public INTEGER, player TEXT, number INTEGER,
        PRIMARY KEY (game, name, public)
    ) WITHOUT ROWID;
    """
# The first version that has it.
INDEXED_FROM = 3

MIGRATIONS = (
    """
    -- Each game's hash chain. kind is commit, roll, private or gap; only rolls have a number.
    CREATE TABLE entries (
        position INTEGER PRIMARY KEY,
        game TEXT NOT NULL,
        kind TEXT NOT NULL,
        number INTEGER,
        nonce TEXT,
        time INTEGER NOT NULL,
        salt TEXT NOT NULL,
        record TEXT NOT NULL,
        link TEXT NOT NULL
    );
    CREATE UNIQUE INDEX entries_by_number ON entries (game, number);
    CREATE UNIQUE INDEX entries_by_nonce ON entries (game, nonce);

    -- The end of each chain, and the last roll number used or skipped.
    CREATE TABLE heads (game TEXT PRIMARY KEY, number INTEGER NOT NULL, link TEXT NOT NULL)
        WITHOUT ROWID;

    CREATE TABLE rollers (
        game TEXT, player TEXT, number INTEGER, PRIMARY KEY (game, player, number)
    ) WITHOUT ROWID;

    -- Two for each period: one for public rolls and one for the rest.
    CREATE TABLE seeds (
        game TEXT NOT NULL,
        public INTEGER NOT NULL,
        seed BLOB NOT NULL,
        since INTEGER NOT NULL,
        retired INTEGER NOT NULL DEFAULT 0
    );
    CREATE INDEX seeds_by_use ON seeds (game, public, retired);

    -- Every ruleset and table that a roll has used, so that old rolls can always be recomputed.
    CREATE TABLE rules (game TEXT, digest TEXT, snapshot TEXT NOT NULL, PRIMARY KEY (game, digest));

    -- Replies that the game has not yet acknowledged.
    CREATE TABLE unshown (
        game TEXT, ticket TEXT, time INTEGER NOT NULL, reply BLOB NOT NULL,
        PRIMARY KEY (game, ticket)
    ) WITHOUT ROWID;

    CREATE TABLE saved (
        game TEXT, player TEXT, name TEXT, text TEXT NOT NULL, PRIMARY KEY (game, player, name)
    ) WITHOUT ROWID;

    CREATE TABLE challenges (
        game TEXT, opponent TEXT, challenger TEXT, expires INTEGER NOT NULL, terms BLOB NOT NULL,
        PRIMARY KEY (game, opponent, challenger)
    ) WITHOUT ROWID;
    """,
    """
    -- Challenges, and rolls that a player was asked for. Those from one command share a sending.
    CREATE TABLE invitations (
        game TEXT, invited TEXT, asker TEXT, sending TEXT,
        open INTEGER NOT NULL, expires INTEGER NOT NULL, terms BLOB NOT NULL,
        UNIQUE (game, invited, asker, sending)
    );
    CREATE INDEX invitations_by_asker ON invitations (game, asker);
    INSERT INTO invitations
        SELECT game, opponent, challenger, '', 1, expires, terms FROM challenges;
    DROP TABLE challenges;

    -- Each room's last initiative roll by a GM, and its last by anyone else.
    CREATE TABLE initiative (
        game TEXT, room TEXT, by_gm INTEGER, number INTEGER NOT NULL,
        PRIMARY KEY (game, room, by_gm)
    ) WITHOUT ROWID;
    """,
    THROW_INDEX.format(place="main")
    + """
    -- The number of the last change of rules that each player was told of.
    CREATE TABLE told (
        game TEXT, dbref TEXT, step INTEGER NOT NULL, PRIMARY KEY (game, dbref)
    ) WITHOUT ROWID;
    """,
    """
    -- The sheets that players keep for NPCs, as Dex:3|Brawl:2.
    CREATE TABLE npcs (
        game TEXT, keeper TEXT, name TEXT, stats TEXT NOT NULL, PRIMARY KEY (game, keeper, name)
    ) WITHOUT ROWID;

    -- The players who have turned on plain replies.
    CREATE TABLE plain (game TEXT, player TEXT, PRIMARY KEY (game, player)) WITHOUT ROWID;

    -- Who is in the fight now, and whose turn it is.
    ALTER TABLE initiative ADD COLUMN turns BLOB;

    -- open is now 2 for one that has expired, once whoever asked has been told.
    CREATE INDEX invitations_by_expiry ON invitations (game, open, expires);
    """,
)
VERSION = len(MIGRATIONS)
