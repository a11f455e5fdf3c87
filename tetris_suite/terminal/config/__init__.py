"""The one reader of users' TOML files."""
