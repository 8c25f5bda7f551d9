"""Training on a Dask cluster: replicas, and the runs of a study."""
