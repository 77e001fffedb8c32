-- datayield for Snowflake: loads what is new into the current schema, with a view for each table
-- that has the latest row of each id and no deleted rows. Run it again to load later runs. If it
-- stops half-way, the next time carries on.
--
-- The tables are transient and keep no history, since Time Travel and Fail-safe would keep the
-- text of deleted messages. To load everything afresh, drop them, datayield_raw included.

ALTER SESSION SET TIMEZONE = 'UTC';

{stage}
CREATE TRANSIENT TABLE IF NOT EXISTS datayield_raw (folder VARCHAR, path VARCHAR, record VARIANT)
  DATA_RETENTION_TIME_IN_DAYS = 0;
CREATE TRANSIENT TABLE IF NOT EXISTS datayield_loaded (path VARCHAR);

-- The manifests first: a run writes its own last, so the files that they list are all there.
CREATE OR REPLACE TEMPORARY TABLE datayield_manifest (manifest VARIANT);
COPY INTO datayield_manifest FROM @{stage_name}/{manifests}/
  PATTERN = '(.*/)?[0-9][^/]*[.]json' FILE_FORMAT = (TYPE = JSON);

CREATE OR REPLACE TEMPORARY TABLE datayield_listed AS
SELECT entry.value['path']::VARCHAR AS path, entry.value['rows']::NUMBER AS row_count
FROM datayield_manifest, LATERAL FLATTEN(INPUT => manifest['files']) AS entry
WHERE manifest['run']::VARCHAR NOT IN (
  SELECT replaced.value::VARCHAR
  FROM datayield_manifest, LATERAL FLATTEN(INPUT => manifest['replaces']) AS replaced
);

-- Snowflake skips the files that it remembers loading; one that it has forgotten does no harm the
-- second time. A damaged file matters only if it is listed, which the last statement checks.
{copies}
INSERT INTO datayield_loaded
SELECT DISTINCT path FROM datayield_raw WHERE path NOT IN (SELECT path FROM datayield_loaded);

-- For each table: merge the rows of the listed files, then purge the raw table. A deleted row stays
-- as a marker without content, so that an older one cannot revive it. A raw row goes only once the
-- table has that version or a later one, so a file that came before its manifest waits its turn.

{tables}-- Fails, with the file's name, if a listed file was missing or damaged. Check the files with
-- `datayield verify --from`, and print and run this script again.
SELECT ('not loaded: ' || path)::NUMBER AS failure FROM datayield_listed
WHERE row_count > 0 AND path NOT IN (SELECT path FROM datayield_loaded);
