-- Times are microseconds since 1970. `written` and `sync` are sync numbers.

-- JSON values: the saved connection, and the state of its syncs.
CREATE TABLE meta (
    key TEXT PRIMARY KEY,
    value TEXT NOT NULL
) STRICT;

CREATE TABLE person (
    id TEXT PRIMARY KEY,
    details TEXT NOT NULL -- JSON: status and aliases
) STRICT;

CREATE TABLE channel (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    name TEXT,
    kind TEXT NOT NULL,
    access INTEGER NOT NULL DEFAULT 0,
    coverage BLOB,
    changed_from INTEGER -- the earliest thread changed since the last seal
) STRICT;

-- Keyed in the order of reading and of sealing, so that both are sequential.
CREATE TABLE message (
    channel INTEGER NOT NULL,
    thread INTEGER NOT NULL,
    sent INTEGER NOT NULL,
    edited INTEGER NOT NULL, -- 0 if never
    fingerprint INTEGER NOT NULL,
    written INTEGER NOT NULL,
    state INTEGER NOT NULL, -- 0 for a post, -1 if deleted, else why it is skipped
    flags INTEGER NOT NULL,
    sender TEXT,
    epoch INTEGER,
    file_types TEXT,
    text TEXT, -- scrubbed
    PRIMARY KEY (channel, thread, sent)
) STRICT, WITHOUT ROWID;

CREATE TABLE thread (
    channel INTEGER NOT NULL,
    thread INTEGER NOT NULL,
    state INTEGER NOT NULL DEFAULT 0,
    reply_count INTEGER NOT NULL DEFAULT 0,
    latest_reply INTEGER NOT NULL DEFAULT 0,
    read_at INTEGER NOT NULL DEFAULT 0,
    written INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (channel, thread)
) STRICT, WITHOUT ROWID;

-- Deletions in an export's edit log, which may come before or after their message.
CREATE TABLE withdrawn (
    channel INTEGER NOT NULL,
    sent INTEGER NOT NULL,
    PRIMARY KEY (channel, sent)
) STRICT, WITHOUT ROWID;

-- The rows of the optional tables. Channel 0 is the workspace, and thread -1 is no thread.
CREATE TABLE item (
    channel INTEGER NOT NULL,
    thread INTEGER NOT NULL,
    kind INTEGER NOT NULL, -- the table
    id TEXT NOT NULL,
    message INTEGER,
    owner TEXT,
    fingerprint INTEGER NOT NULL,
    revision INTEGER NOT NULL,
    written INTEGER NOT NULL,
    is_live INTEGER NOT NULL,
    content BLOB, -- scrubbed; null if deleted or left out
    PRIMARY KEY (channel, thread, kind, id)
) STRICT, WITHOUT ROWID;

CREATE TABLE summary (
    digest INTEGER PRIMARY KEY, -- of the text that it summarises
    title TEXT NOT NULL, -- scrubbed
    text TEXT NOT NULL -- scrubbed
) STRICT;

-- The rows sent for each thread. Thread 0 of channel 0 holds those of `chat_user`.
CREATE TABLE ledger (
    channel INTEGER NOT NULL,
    thread INTEGER NOT NULL,
    entries BLOB NOT NULL,
    guests BLOB, -- the people in those rows who are not members
    PRIMARY KEY (channel, thread)
) STRICT, WITHOUT ROWID;

CREATE INDEX ledger_guests ON ledger (guests) WHERE guests IS NOT NULL;

-- A feed's endpoints, each with a digest of every part that was sent of it. 0 is a deleted part.
CREATE TABLE endpoint (
    id TEXT PRIMARY KEY,
    round INTEGER NOT NULL, -- the sync that began the pass in which it was last fetched
    sent_in INTEGER NOT NULL,
    digests BLOB NOT NULL
) STRICT, WITHOUT ROWID;

-- The answers that wait for the next instalment. A part counts only once its try is in `fetched`.
CREATE TABLE fetched (
    try INTEGER PRIMARY KEY,
    endpoint TEXT NOT NULL,
    line INTEGER NOT NULL,
    status INTEGER NOT NULL,
    at INTEGER NOT NULL,
    digests BLOB NOT NULL
) STRICT;

CREATE TABLE part (
    try INTEGER NOT NULL,
    number INTEGER NOT NULL,
    label TEXT, -- scrubbed
    body TEXT -- scrubbed; null for a part that is gone
) STRICT;

CREATE TABLE run (
    synced_at INTEGER PRIMARY KEY,
    sync INTEGER NOT NULL,
    destination TEXT NOT NULL,
    is_full INTEGER NOT NULL,
    delivery INTEGER NOT NULL,
    manifest TEXT NOT NULL
) STRICT;
