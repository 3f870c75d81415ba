"""The exact spanning forest on a Dask cluster. Importing these modules does not load Dask."""
