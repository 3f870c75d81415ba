"""HDBSCAN and DBSCAN: clusters as the dense regions of the data, and the rest as noise."""
