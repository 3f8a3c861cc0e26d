"""Computing what the store lacks, on this machine or on a cluster."""
