"""The only code that knows files and Parquet. docs/store.md documents the format."""
