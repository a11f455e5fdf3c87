"""Many teams' programs in one run: the teams, resumable jobs, and the report's files."""
