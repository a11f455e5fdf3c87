"""Click wiring. Each command imports what it needs when it runs."""
