"""The public functions: they check arguments, start a job and call a method."""
