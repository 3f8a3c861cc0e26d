"""The store of finished fits, rankings and failures."""
