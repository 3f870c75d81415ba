"""The jobs, one module for each area. Each module has a list `JOBS`."""
