#!/usr/bin/env bash
# Times a sync in each format to a folder, to MinIO and to Azurite, both on loopback.
# Arguments go to the benchmark.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/bucket-servers.sh

install_bucket_tools
scratch=$(mktemp -d)
trap 'cat "$scratch"/*/server.pid | xargs kill; wait; rm -rf "$scratch"' EXIT
start_buckets

unset "${!AWS_@}" "${!AZURE_@}"
export AWS_ENDPOINT_URL=$TEST_MINIO_URL AWS_REGION=$bucket_region
export AWS_ACCESS_KEY_ID=$bucket_key_id AWS_SECRET_ACCESS_KEY=$bucket_secret
endpoint=$TEST_AZURITE_URL/$bucket_account
export AZURE_STORAGE_CONNECTION_STRING="AccountName=$bucket_account;AccountKey=$bucket_secret;BlobEndpoint=$endpoint"
rclone --config= mkdir ":s3,provider=Minio,region=$AWS_REGION,endpoint='$AWS_ENDPOINT_URL':on-minio" \
  --s3-access-key-id "$bucket_key_id" --s3-secret-access-key "$bucket_secret"
rclone --config= mkdir ":azureblob,account=$bucket_account,key=$bucket_secret,endpoint='$endpoint':azurite"

cargo bench --bench export -- --format jsonl.zst,jsonl.gz,parquet --to s3://on-minio,az://azurite "$@"
