-- datayield for DuckDB 2.0 or later: a view for each table, with the latest row of each id and no
-- deleted rows. It copies nothing, and can be run again at any time.
--
-- The views read the manifests at each query. So they see later runs and compactions without this
-- script being run again, also when they are kept in a database file. In the one case where they
-- cannot (see the variable below), the query fails and says so.
{credentials}
CREATE OR REPLACE MACRO _datayield_pattern(pattern) AS {root} || pattern;

-- The files that count: those of each run that has a manifest, unless a compaction replaced it.
CREATE OR REPLACE VIEW _datayield_listed AS
WITH manifest AS (
  SELECT unnest(from_json_strict(json_object(
    'run', content->'run', 'replaces', content->'replaces', 'paths', content->'$.files[*].path'
  ), '{{"run": "VARCHAR", "replaces": ["VARCHAR"], "paths": ["VARCHAR"]}}'))
  FROM read_text(_datayield_pattern('{manifests}/[0-9]*.json'))
)
SELECT run, unnest(paths) AS path FROM manifest
WHERE run NOT IN (SELECT unnest(replaces) FROM manifest);

CREATE OR REPLACE MACRO _datayield_path(file) AS array_to_string(parse_path(file)[-2:], '/');

-- The views open every file of a table, and skip the rows of those that no manifest lists. Such a
-- file may be half written, though. So if there is one now, this session opens only the files that
-- are listed now, and needs the script again after the next run.
SET VARIABLE {variable} = (
  SELECT coalesce(list(path) FILTER (run IS NOT NULL), [])
  FROM (SELECT _datayield_path(file) AS path FROM glob(_datayield_pattern('*/[0-9]*')))
  LEFT JOIN _datayield_listed USING (path)
  WHERE path NOT GLOB '{manifests}/*'
  HAVING count(*) > count(run)
);

CREATE OR REPLACE MACRO _datayield_files(table_name, extension) AS coalesce(
  [_datayield_pattern(path) FOR path IN getvariable('{variable}')::VARCHAR[]
    IF path GLOB (table_name || '/*.' || extension)],
  [_datayield_pattern(table_name || '/[0-9]*.' || extension)]
);

CREATE OR REPLACE MACRO _datayield_latest(table_name, types) AS TABLE
WITH listed AS (
  SELECT path FROM _datayield_listed WHERE starts_with(path, table_name || '/')
), missing AS (
  SELECT path FROM listed
  EXCEPT SELECT _datayield_path(file) FROM glob(_datayield_files(table_name, '*'))
), found AS (
  -- An episode or a response can be larger than DuckDB expects a line to be.
  FROM read_json(_datayield_files(table_name, 'jsonl.*'), columns = types, auto_detect = false,
    format = 'newline_delimited', maximum_object_size = 67108864, maximum_sample_files = 1,
    filename = '_file', hive_partitioning = false, allow_empty = true)
  UNION ALL BY NAME
  FROM read_parquet(_datayield_files(table_name, 'parquet'),
    filename = '_file', hive_partitioning = false, allow_empty = true)
  UNION ALL BY NAME
  -- No row, but the columns, for a table that has no files yet.
  SELECT unnest(from_json('{{}}', to_json(types))), '' AS _file WHERE false
), latest AS (
  FROM found WHERE _datayield_path(_file) IN (FROM listed)
  QUALIFY row_number() OVER (PARTITION BY id ORDER BY synced_at DESC) = 1
)
FROM latest WHERE NOT deleted
UNION ALL BY NAME
-- Without a listed file, older rows would pass for the latest.
SELECT path AS _file FROM missing
WHERE error(path || ' is listed but was not read. Run the script of `datayield sql duckdb` again. '
  || 'If that does not help, check the files with `datayield verify --from`.');

{views}SELECT count(DISTINCT run) AS runs, max(run) AS latest_run FROM _datayield_listed;
