"""All that speaks to Dask."""
