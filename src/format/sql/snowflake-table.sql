CREATE TRANSIENT TABLE IF NOT EXISTS datayield_{name} (
  {definitions}
) DATA_RETENTION_TIME_IN_DAYS = 0;

CREATE VIEW IF NOT EXISTS {view} AS SELECT * FROM datayield_{name} WHERE NOT deleted;

MERGE INTO datayield_{name} AS held USING (
  SELECT
    {conversions}
  FROM datayield_raw
  WHERE folder = '{name}' AND path IN (SELECT path FROM datayield_listed)
  QUALIFY ROW_NUMBER() OVER (
    PARTITION BY record['id']::VARCHAR ORDER BY record['synced_at']::TIMESTAMP_TZ DESC
  ) = 1
) AS latest ON held.id = latest.id
WHEN MATCHED AND latest.synced_at > held.synced_at THEN UPDATE SET
  {assignments}
WHEN NOT MATCHED THEN INSERT (
  {names}
) VALUES (
  {values}
);

DELETE FROM datayield_raw USING datayield_{name} AS held
WHERE datayield_raw.folder = '{name}' AND datayield_raw.record['id']::VARCHAR = held.id
  AND datayield_raw.record['synced_at']::TIMESTAMP_TZ <= held.synced_at;

