-- Written by storage/new_database.py, from the migrations. Do not edit it.

CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL,
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);

CREATE TABLE beliefs (
	run_id TEXT NOT NULL,
	step INTEGER NOT NULL,
	location TEXT NOT NULL,
	target TEXT NOT NULL,
	p FLOAT NOT NULL,
	entropy FLOAT NOT NULL,
	PRIMARY KEY (run_id, step, location),
	FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE
);

CREATE VIEW calls AS
        SELECT l.run_id, j.id, j.step, j.node, j.role, j.model,
               (SELECT group_concat(text, '') FROM (
                    SELECT p.text FROM json_each(j.passages) e
                    JOIN passages p ON p.hash = e.value ORDER BY e.key
               )) AS prompt,
               j.reply, j.source, j.finish_reason, j.reasoning,
               j.prompt_tokens, j.reply_tokens, j.seconds
        FROM lineage l
        JOIN runs r ON r.id = l.run_id AND NOT r.deleted
        JOIN journal j ON j.run_id = l.source_id AND j.step <= l.last_step;

CREATE TABLE defaults (
	hash TEXT NOT NULL,
	text TEXT NOT NULL,
	PRIMARY KEY (hash)
);

CREATE TABLE exchanges (
	run_id TEXT NOT NULL,
	id INTEGER NOT NULL,
	step INTEGER,
	source TEXT NOT NULL,
	data BLOB NOT NULL,
	PRIMARY KEY (run_id, id),
	FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE
);

CREATE TABLE investigations (
	run_id TEXT NOT NULL,
	data TEXT NOT NULL,
	PRIMARY KEY (run_id),
	FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE
);

CREATE TABLE journal (
	run_id TEXT NOT NULL,
	id INTEGER NOT NULL,
	node INTEGER,
	step INTEGER NOT NULL,
	prompt_tokens INTEGER NOT NULL,
	reply_tokens INTEGER NOT NULL,
	retries INTEGER NOT NULL,
	role TEXT NOT NULL,
	model TEXT NOT NULL,
	"key" TEXT NOT NULL,
	slot TEXT NOT NULL,
	source TEXT NOT NULL,
	passages TEXT NOT NULL,
	reply TEXT NOT NULL,
	finish_reason TEXT,
	reasoning TEXT,
	params JSON NOT NULL,
	logprobs JSON NOT NULL,
	notes JSON NOT NULL,
	seconds FLOAT NOT NULL, likelihood FLOAT,
	PRIMARY KEY (run_id, id),
	FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE
);

CREATE TABLE lineage (
	run_id TEXT NOT NULL,
	source_id TEXT NOT NULL,
	last_step INTEGER NOT NULL,
	PRIMARY KEY (run_id, source_id),
	FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE,
	FOREIGN KEY(source_id) REFERENCES runs (id)
);

CREATE TABLE nodes (
	run_id TEXT NOT NULL,
	id INTEGER NOT NULL,
	parent INTEGER,
	action TEXT,
	state TEXT,
	status TEXT NOT NULL,
	depth INTEGER NOT NULL,
	visits INTEGER NOT NULL,
	value FLOAT,
	g FLOAT,
	h FLOAT,
	reward FLOAT,
	unparsed BOOLEAN NOT NULL,
	imagined BOOLEAN NOT NULL,
	PRIMARY KEY (run_id, id),
	FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE
);

CREATE TABLE passage_uses (
	run_id TEXT NOT NULL,
	hash TEXT NOT NULL,
	PRIMARY KEY (run_id, hash),
	FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE
)
 WITHOUT ROWID;

CREATE TABLE "passages" (
	hash TEXT NOT NULL,
	text TEXT NOT NULL,
	PRIMARY KEY (hash)
);

CREATE TABLE programs (
	run_id TEXT NOT NULL,
	launch TEXT NOT NULL,
	ignored TEXT NOT NULL,
	corrections TEXT NOT NULL,
	breakpoints TEXT NOT NULL,
	groups TEXT NOT NULL,
	output TEXT NOT NULL,
	difference TEXT NOT NULL,
	PRIMARY KEY (run_id),
	FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE
);

CREATE VIEW results AS
        SELECT id AS run_id, name, task,
               coalesce(nullif(json_extract(grade, '$.problem'), ''),
                        json_extract(display, '$.caption')) AS problem,
               coalesce(nullif(json_extract(spec, '$.recipe'), ''), method) AS method,
               model, simulated, json_extract(spec, '$.seed') AS seed, status,
               json_extract(grade, '$.gold') AS gold,
               CASE grade WHEN 'null' THEN solution
                          ELSE json_extract(grade, '$.predicted') END AS predicted,
               CASE WHEN status = 'solved' THEN 1
                    WHEN json_type(grade, '$.gold') = 'null'
                         AND json_type(grade, '$.predicted') IS NULL THEN NULL
                    WHEN status = 'failed' THEN 0 END AS correct,
               json_extract(grade, '$.f1') AS f1,
               json_extract(grade, '$.generated') AS generated,
               calls, tokens, parent, json_extract(spec, '$.settings') AS settings
        FROM runs WHERE NOT deleted AND rollout_of IS NULL;

CREATE TABLE runs (
	id TEXT NOT NULL,
	name TEXT NOT NULL,
	notes TEXT NOT NULL,
	created_at TEXT NOT NULL,
	task TEXT NOT NULL,
	method TEXT NOT NULL,
	model TEXT NOT NULL,
	spec TEXT NOT NULL,
	display TEXT NOT NULL,
	limits TEXT NOT NULL,
	base_urls TEXT NOT NULL,
	status TEXT NOT NULL,
	message TEXT NOT NULL,
	digest TEXT NOT NULL,
	steps INTEGER NOT NULL,
	nodes INTEGER NOT NULL,
	expanded INTEGER NOT NULL,
	calls INTEGER NOT NULL,
	tokens INTEGER NOT NULL,
	unparsed INTEGER NOT NULL,
	simulated BOOLEAN NOT NULL,
	fresh BOOLEAN NOT NULL,
	deleted BOOLEAN NOT NULL,
	parent TEXT,
	fork_step INTEGER,
	stop_at INTEGER,
	solution JSON,
	cost FLOAT, owner TEXT DEFAULT '' NOT NULL, bookmarks TEXT DEFAULT '[]' NOT NULL, defaults TEXT, trashed_at TEXT, grade TEXT DEFAULT 'null' NOT NULL, rollout_of TEXT,
	PRIMARY KEY (id),
	FOREIGN KEY(parent) REFERENCES runs (id)
);

CREATE TABLE step_blocks (
	run_id TEXT NOT NULL,
	first INTEGER NOT NULL,
	last INTEGER NOT NULL,
	changes BLOB NOT NULL,
	whys BLOB NOT NULL,
	PRIMARY KEY (run_id, last),
	FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE
);

CREATE TABLE sweeps (
	id TEXT NOT NULL,
	name TEXT NOT NULL,
	created_at TEXT NOT NULL,
	text TEXT NOT NULL,
	folder TEXT NOT NULL,
	cells TEXT NOT NULL,
	PRIMARY KEY (id)
);

CREATE INDEX ix_lineage_source_id ON lineage (source_id);

CREATE INDEX ix_passage_uses_hash ON passage_uses (hash);

CREATE INDEX ix_runs_defaults ON runs (defaults);

CREATE INDEX ix_runs_parent ON runs (parent);

CREATE INDEX ix_runs_rollout_of ON runs (rollout_of);

INSERT INTO alembic_version VALUES ('0012');
