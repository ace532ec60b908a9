-- Times are Unix seconds. A column with a structure holds JSON.

-- `erasing` is set only within a transaction that deletes a project or removes a name.
-- The `last_` numbers were in use when a project was last deleted. New rows are numbered above them.
CREATE TABLE workspace (
    uid TEXT NOT NULL,
    is_demo INTEGER NOT NULL DEFAULT 0,
    erasing INTEGER NOT NULL DEFAULT 0,
    last_item INTEGER NOT NULL DEFAULT 0,
    last_seq INTEGER NOT NULL DEFAULT 0
) STRICT;
INSERT INTO workspace (uid) VALUES (lower(hex(randomblob(8))));

-- `state` is open, archived, deleting or deleted. The row of a deleted project stays, for the audit trail.
CREATE TABLE projects (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    settings TEXT NOT NULL,
    created_at REAL NOT NULL,
    state TEXT NOT NULL DEFAULT 'open'
) STRICT;
CREATE UNIQUE INDEX projects_by_name ON projects (name) WHERE state IN ('open', 'archived');
CREATE VIEW doomed_projects AS SELECT id FROM projects WHERE state = 'deleting';

CREATE TABLE rubrics (
    project INTEGER NOT NULL REFERENCES projects,
    version INTEGER NOT NULL,
    body TEXT NOT NULL,
    created_at REAL NOT NULL,
    PRIMARY KEY (project, version)
) STRICT;

-- Rows that carry the id of the unfinished import are hidden by the views below. There is at most one.
CREATE TABLE imports (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project INTEGER NOT NULL REFERENCES projects,
    files TEXT NOT NULL,
    labelled_by TEXT NOT NULL,
    started_at REAL NOT NULL,
    finished_at REAL
) STRICT;
CREATE UNIQUE INDEX one_open_import ON imports (finished_at IS NULL) WHERE finished_at IS NULL;
CREATE VIEW open_import AS SELECT coalesce(max(id), -1) AS id FROM imports WHERE finished_at IS NULL;

CREATE TABLE people (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE,
    role TEXT,
    active INTEGER NOT NULL DEFAULT 1,
    import_id INTEGER
) STRICT;

-- The people whose name was removed. `digest` is a salted hash of it, by which a later import knows them.
CREATE TABLE removed_names (
    person INTEGER PRIMARY KEY REFERENCES people,
    digest TEXT NOT NULL,
    removed_at REAL NOT NULL
) STRICT;

CREATE TABLE memberships (
    project INTEGER NOT NULL REFERENCES projects,
    person INTEGER NOT NULL REFERENCES people,
    role TEXT,
    set_aside INTEGER NOT NULL DEFAULT 0,
    opted_out TEXT NOT NULL DEFAULT '[]',
    queue_position INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (project, person)
) STRICT, WITHOUT ROWID;

CREATE TABLE links (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    person INTEGER NOT NULL REFERENCES people,
    token_hash TEXT NOT NULL UNIQUE,
    created_at REAL NOT NULL,
    expires_at REAL NOT NULL,
    used_at REAL,
    revoked INTEGER NOT NULL DEFAULT 0
) STRICT;

CREATE TABLE sign_ins (
    token_hash TEXT PRIMARY KEY,
    link INTEGER NOT NULL REFERENCES links,
    expires_at REAL NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE images (
    sha256 TEXT PRIMARY KEY,
    media_type TEXT NOT NULL,
    import_id INTEGER,
    data BLOB NOT NULL
) STRICT;

-- Messages are apart from items, so that a pass over a project's items does not read them.
CREATE TABLE contents (
    id INTEGER PRIMARY KEY,
    import_id INTEGER,
    sha256 TEXT NOT NULL,
    messages TEXT NOT NULL
) STRICT;

CREATE TABLE items (
    pk INTEGER PRIMARY KEY,
    project INTEGER NOT NULL REFERENCES projects,
    id TEXT NOT NULL,
    key TEXT NOT NULL UNIQUE,
    content INTEGER REFERENCES contents,
    group_id TEXT,
    min_version INTEGER NOT NULL DEFAULT 1,
    import_id INTEGER,
    metadata TEXT NOT NULL,
    UNIQUE (project, id)
) STRICT;
CREATE INDEX items_by_content ON items (content);

CREATE TABLE labels (
    seq INTEGER PRIMARY KEY,
    item INTEGER NOT NULL REFERENCES items,
    person INTEGER NOT NULL REFERENCES people,
    kind TEXT NOT NULL,
    purpose TEXT NOT NULL,
    -- The answer to the main question, also in `answers`.
    label TEXT,
    answers TEXT NOT NULL,
    flagged INTEGER NOT NULL,
    note TEXT NOT NULL,
    blind INTEGER NOT NULL,
    rubric_version INTEGER NOT NULL,
    duration_ms INTEGER,
    import_id INTEGER,
    created_at REAL NOT NULL
) STRICT;
CREATE INDEX labels_not_blind ON labels (item, person) WHERE NOT blind;
CREATE INDEX labels_by_item ON labels (item, person);
CREATE INDEX labels_by_person ON labels (person);
CREATE INDEX labels_given_here ON labels (person) WHERE import_id IS NULL;
CREATE INDEX labels_without_a_vote ON labels (person, purpose) WHERE purpose != 'label' OR label IS NULL;

CREATE TABLE adjudications (
    seq INTEGER PRIMARY KEY,
    item INTEGER NOT NULL REFERENCES items,
    person INTEGER REFERENCES people,
    label TEXT,
    answers TEXT NOT NULL,
    saw TEXT NOT NULL,
    reason TEXT NOT NULL,
    unclear INTEGER NOT NULL,
    pinned INTEGER NOT NULL,
    own INTEGER NOT NULL,
    reopens INTEGER NOT NULL DEFAULT 0,
    rubric_version INTEGER NOT NULL,
    import_id INTEGER,
    created_at REAL NOT NULL
) STRICT;
CREATE INDEX adjudications_by_item ON adjudications (item);
CREATE INDEX adjudications_by_person ON adjudications (person);

-- Every answer that was accepted, under its sender's token. `seq` is the label or adjudication that it added.
-- There may be none, and an undo may restore one that is somebody else's.
CREATE TABLE receipts (
    person INTEGER NOT NULL REFERENCES people,
    task TEXT NOT NULL,
    token TEXT NOT NULL,
    seq INTEGER,
    PRIMARY KEY (person, task, token)
) STRICT, WITHOUT ROWID;

CREATE TABLE judges (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project INTEGER NOT NULL REFERENCES projects,
    name TEXT NOT NULL,
    import_id INTEGER,
    UNIQUE (project, name)
) STRICT;

CREATE TABLE verdicts (
    seq INTEGER PRIMARY KEY,
    item INTEGER NOT NULL REFERENCES items,
    judge INTEGER NOT NULL REFERENCES judges,
    question TEXT NOT NULL,
    label TEXT,
    score REAL,
    import_id INTEGER,
    created_at REAL NOT NULL,
    raw TEXT
) STRICT;
CREATE INDEX verdicts_by_item ON verdicts (item, judge, question);
CREATE INDEX verdicts_with_a_score ON verdicts (judge) WHERE score IS NOT NULL;

-- What defines each judge that goldlabel ran itself. An imported judge has no row.
CREATE TABLE judge_versions (
    judge INTEGER PRIMARY KEY REFERENCES judges,
    name TEXT NOT NULL,
    number INTEGER NOT NULL,
    definition TEXT NOT NULL,
    created_at REAL NOT NULL
) STRICT;

-- What came with a verdict that a model was asked for.
CREATE TABLE judge_replies (
    verdict INTEGER PRIMARY KEY REFERENCES verdicts,
    ending TEXT NOT NULL,
    input_tokens INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL,
    quotes TEXT NOT NULL
) STRICT;

-- Derived from labels and adjudications, in the transaction that changes them. `position` is random,
-- and is the order of the queue.
CREATE TABLE item_states (
    item INTEGER PRIMARY KEY REFERENCES items,
    project INTEGER NOT NULL,
    position INTEGER NOT NULL,
    import_id INTEGER,
    state TEXT NOT NULL,
    why TEXT,
    label TEXT,
    answers TEXT,
    labels INTEGER NOT NULL,
    wanted INTEGER NOT NULL,
    votes TEXT NOT NULL,
    final INTEGER
) STRICT;
CREATE INDEX states_by_state ON item_states (project, state, import_id, labels);
CREATE INDEX states_wanted ON item_states (project, position, import_id, wanted) WHERE wanted > 0;
CREATE INDEX states_disputed ON item_states (project, wanted, position) WHERE state = 'disputed';
CREATE INDEX states_final ON item_states (project, position) WHERE final IS NOT NULL;

-- What an import, its undoing or a change of the rules is about to change on items that stay. The commit that
-- makes the change adds the one row of `due_changes`. That row goes when they are all applied.
CREATE TABLE due_changes (
    project INTEGER NOT NULL REFERENCES projects,
    first_label INTEGER NOT NULL,
    first_adjudication INTEGER NOT NULL
) STRICT;

CREATE TABLE staged_details (
    item INTEGER PRIMARY KEY REFERENCES items,
    content INTEGER,
    group_id TEXT,
    metadata TEXT NOT NULL
) STRICT;

-- `min_version` is set for an item that is sent out again.
CREATE TABLE staged_states (
    item INTEGER PRIMARY KEY REFERENCES items,
    state TEXT NOT NULL,
    why TEXT,
    label TEXT,
    answers TEXT,
    labels INTEGER NOT NULL,
    wanted INTEGER NOT NULL,
    votes TEXT NOT NULL,
    final INTEGER,
    min_version INTEGER
) STRICT;

-- What an import replaced on such items, so that it can be undone.
CREATE TABLE replaced_details (
    import_id INTEGER NOT NULL REFERENCES imports,
    item INTEGER NOT NULL REFERENCES items,
    content INTEGER,
    group_id TEXT,
    metadata TEXT NOT NULL,
    PRIMARY KEY (item, import_id)
) STRICT;

-- So that taking an import back costs as much as it brought, whatever else the workspace holds.
CREATE INDEX images_by_import ON images (import_id);
CREATE INDEX contents_by_import ON contents (import_id);
CREATE INDEX items_by_import ON items (import_id);
CREATE INDEX labels_by_import ON labels (import_id);
CREATE INDEX adjudications_by_import ON adjudications (import_id);
CREATE INDEX verdicts_by_import ON verdicts (import_id);
CREATE INDEX replaced_by_import ON replaced_details (import_id);

-- A row outlasts its lease (`expires_at` becomes 0): it shows that a late answer was asked for, and why.
CREATE TABLE leases (
    item INTEGER NOT NULL REFERENCES items,
    task TEXT NOT NULL,
    person INTEGER NOT NULL REFERENCES people,
    project INTEGER NOT NULL,
    purpose TEXT NOT NULL,
    expires_at REAL NOT NULL,
    PRIMARY KEY (item, task, person)
) STRICT, WITHOUT ROWID;
CREATE INDEX live_leases ON leases (project, task, person, expires_at) WHERE expires_at > 0;

-- Who has been shown what others said about an item, and so can no longer label it blind.
CREATE TABLE sightings (
    item INTEGER NOT NULL REFERENCES items,
    person INTEGER NOT NULL REFERENCES people,
    PRIMARY KEY (item, person)
) STRICT, WITHOUT ROWID;
CREATE INDEX sightings_by_person ON sightings (person);

-- A job without a `project` concerns the whole workspace.
CREATE TABLE jobs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project INTEGER REFERENCES projects,
    person INTEGER REFERENCES people,
    kind TEXT NOT NULL,
    state TEXT NOT NULL,
    stage TEXT NOT NULL DEFAULT '',
    fraction REAL NOT NULL DEFAULT 0,
    result TEXT,
    updated_at REAL NOT NULL
) STRICT;

-- A response waits here from its arrival until it is an item, so that a killed run loses none.
CREATE TABLE responses (
    project INTEGER NOT NULL REFERENCES projects,
    item_id TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    text TEXT NOT NULL,
    ending TEXT NOT NULL,
    PRIMARY KEY (project, item_id)
) STRICT;

-- The last commit of a release seals it, by setting `sha256`. Until then nobody sees it.
CREATE TABLE releases (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project INTEGER NOT NULL REFERENCES projects,
    name TEXT NOT NULL,
    rubric_version INTEGER NOT NULL,
    test_share REAL NOT NULL,
    seed INTEGER NOT NULL,
    created_at REAL NOT NULL,
    sha256 TEXT,
    hashes TEXT,
    dev INTEGER,
    test INTEGER,
    facts TEXT,
    UNIQUE (project, name)
) STRICT;

-- `line` is the item as it is exported. The columns before it repeat what reports need.
CREATE TABLE release_items (
    release INTEGER NOT NULL REFERENCES releases,
    id TEXT NOT NULL,
    item INTEGER NOT NULL REFERENCES items,
    split TEXT NOT NULL,
    label TEXT NOT NULL,
    resolution TEXT NOT NULL,
    line TEXT NOT NULL,
    PRIMARY KEY (release, id)
) STRICT;
CREATE INDEX releases_by_item ON release_items (item);

-- A sample is all of a project's draws. `strata` lists every item that there was, under its stratum.
CREATE TABLE draws (
    project INTEGER NOT NULL REFERENCES projects,
    number INTEGER NOT NULL,
    by TEXT,
    seed INTEGER NOT NULL,
    had_gold INTEGER NOT NULL,
    created_at REAL NOT NULL,
    strata TEXT NOT NULL,
    PRIMARY KEY (project, number)
) STRICT;

CREATE TABLE drawn_items (
    item INTEGER PRIMARY KEY REFERENCES items,
    project INTEGER NOT NULL,
    draw INTEGER NOT NULL,
    FOREIGN KEY (project, draw) REFERENCES draws
) STRICT;
CREATE INDEX drawn_by_project ON drawn_items (project, draw);

-- Projects whose labelling queue keeps to the sample.
CREATE TABLE served_samples (project INTEGER PRIMARY KEY REFERENCES projects) STRICT;

-- How many draws there were when a release was made, and which of their items were in dispute.
CREATE TABLE release_samples (
    release INTEGER PRIMARY KEY REFERENCES releases ON DELETE CASCADE,
    draws INTEGER NOT NULL,
    disputed TEXT NOT NULL
) STRICT;

-- Who changed what. `person` did it, signed in or through the command's --as; `about` is whom it concerns.
-- `details` never holds a person's name or a token.
CREATE TABLE audit (
    seq INTEGER PRIMARY KEY,
    created_at REAL NOT NULL,
    person INTEGER REFERENCES people,
    signed_in INTEGER NOT NULL,
    project INTEGER REFERENCES projects,
    action TEXT NOT NULL,
    about INTEGER REFERENCES people,
    details TEXT NOT NULL
) STRICT;
CREATE INDEX audit_by_project ON audit (project);

CREATE VIEW visible_people AS SELECT * FROM people WHERE import_id IS NOT (SELECT id FROM open_import);
CREATE VIEW visible_items AS SELECT * FROM items WHERE import_id IS NOT (SELECT id FROM open_import);
CREATE VIEW visible_states AS SELECT * FROM item_states WHERE import_id IS NOT (SELECT id FROM open_import);
CREATE VIEW visible_labels AS SELECT * FROM labels WHERE import_id IS NOT (SELECT id FROM open_import);
CREATE VIEW visible_adjudications AS
    SELECT * FROM adjudications WHERE import_id IS NOT (SELECT id FROM open_import);
CREATE VIEW visible_judges AS SELECT * FROM judges WHERE import_id IS NOT (SELECT id FROM open_import);
CREATE VIEW visible_verdicts AS SELECT * FROM verdicts WHERE import_id IS NOT (SELECT id FROM open_import);

CREATE TRIGGER audit_never_changes
BEFORE UPDATE OF seq, created_at, person, signed_in, project, action, about ON audit
BEGIN SELECT RAISE(ABORT, 'the audit trail is append-only'); END;
CREATE TRIGGER audit_details_never_change BEFORE UPDATE OF details ON audit
WHEN NOT (SELECT erasing FROM workspace)
BEGIN SELECT RAISE(ABORT, 'the audit trail is append-only'); END;
CREATE TRIGGER audit_never_goes BEFORE DELETE ON audit
BEGIN SELECT RAISE(ABORT, 'the audit trail is append-only'); END;

CREATE TRIGGER labels_never_change BEFORE UPDATE ON labels
BEGIN SELECT RAISE(ABORT, 'labels are append-only'); END;
CREATE TRIGGER labels_never_go BEFORE DELETE ON labels WHEN OLD.import_id IS NOT (SELECT id FROM open_import)
AND (SELECT project FROM items WHERE pk = OLD.item) NOT IN doomed_projects
BEGIN SELECT RAISE(ABORT, 'labels are append-only'); END;

CREATE TRIGGER adjudications_never_change BEFORE UPDATE ON adjudications
BEGIN SELECT RAISE(ABORT, 'adjudications are append-only'); END;
CREATE TRIGGER adjudications_never_go BEFORE DELETE ON adjudications WHEN OLD.import_id IS NOT (SELECT id FROM open_import)
AND (SELECT project FROM items WHERE pk = OLD.item) NOT IN doomed_projects
BEGIN SELECT RAISE(ABORT, 'adjudications are append-only'); END;

CREATE TRIGGER verdicts_never_change BEFORE UPDATE ON verdicts
BEGIN SELECT RAISE(ABORT, 'verdicts are append-only'); END;
CREATE TRIGGER verdicts_never_go BEFORE DELETE ON verdicts WHEN OLD.import_id IS NOT (SELECT id FROM open_import)
AND (SELECT project FROM items WHERE pk = OLD.item) NOT IN doomed_projects
BEGIN SELECT RAISE(ABORT, 'verdicts are append-only'); END;

CREATE TRIGGER contents_never_change BEFORE UPDATE ON contents
BEGIN SELECT RAISE(ABORT, 'contents are append-only'); END;
CREATE TRIGGER contents_never_go BEFORE DELETE ON contents WHEN OLD.import_id IS NOT (SELECT id FROM open_import)
AND NOT (SELECT erasing FROM workspace)
BEGIN SELECT RAISE(ABORT, 'contents are append-only'); END;

CREATE TRIGGER images_never_change BEFORE UPDATE ON images
BEGIN SELECT RAISE(ABORT, 'images are append-only'); END;
CREATE TRIGGER images_never_go BEFORE DELETE ON images WHEN OLD.import_id IS NOT (SELECT id FROM open_import)
AND NOT (SELECT erasing FROM workspace)
BEGIN SELECT RAISE(ABORT, 'images are append-only'); END;

CREATE TRIGGER draws_never_change BEFORE UPDATE ON draws
BEGIN SELECT RAISE(ABORT, 'draws are append-only'); END;
CREATE TRIGGER draws_never_go BEFORE DELETE ON draws WHEN OLD.project NOT IN doomed_projects
BEGIN SELECT RAISE(ABORT, 'draws are append-only'); END;
CREATE TRIGGER drawn_items_never_change BEFORE UPDATE ON drawn_items
BEGIN SELECT RAISE(ABORT, 'draws are append-only'); END;
CREATE TRIGGER drawn_items_never_go BEFORE DELETE ON drawn_items WHEN OLD.project NOT IN doomed_projects
BEGIN SELECT RAISE(ABORT, 'draws are append-only'); END;
CREATE TRIGGER release_samples_never_change BEFORE UPDATE ON release_samples
BEGIN SELECT RAISE(ABORT, 'a release is immutable'); END;
CREATE TRIGGER release_samples_never_go BEFORE DELETE ON release_samples
WHEN (SELECT sha256 FROM releases WHERE id = OLD.release AND project NOT IN doomed_projects) IS NOT NULL
BEGIN SELECT RAISE(ABORT, 'a release is immutable'); END;

CREATE TRIGGER releases_never_change BEFORE UPDATE ON releases WHEN OLD.sha256 IS NOT NULL
BEGIN SELECT RAISE(ABORT, 'a release is immutable'); END;
CREATE TRIGGER releases_never_go BEFORE DELETE ON releases
WHEN OLD.sha256 IS NOT NULL AND OLD.project NOT IN doomed_projects
BEGIN SELECT RAISE(ABORT, 'a release is immutable'); END;
CREATE TRIGGER release_items_never_change BEFORE UPDATE ON release_items
BEGIN SELECT RAISE(ABORT, 'a release is immutable'); END;
CREATE TRIGGER release_items_never_come BEFORE INSERT ON release_items
WHEN (SELECT sha256 FROM releases WHERE id = NEW.release) IS NOT NULL
BEGIN SELECT RAISE(ABORT, 'a release is immutable'); END;
CREATE TRIGGER release_items_never_go BEFORE DELETE ON release_items
WHEN (SELECT sha256 FROM releases WHERE id = OLD.release AND project NOT IN doomed_projects) IS NOT NULL
BEGIN SELECT RAISE(ABORT, 'a release is immutable'); END;
